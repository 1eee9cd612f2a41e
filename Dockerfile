FROM python:3.14-slim

# The compiler is for hmmlearn, which has no wheel for this Python.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl g++ \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir uv

WORKDIR /src
COPY . .
RUN uv pip install --system --no-cache --compile-bytecode --constraints requirements.txt ".[cluster]"

# Compose runs this as the lab's owner, whose number the image cannot know.
RUN mkdir --mode=1777 /airflow /output
ENV HOME=/tmp USER=bpm
WORKDIR /tmp
USER 65534
