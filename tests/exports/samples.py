"""Short ways to write a small export and to look at the result."""

import pytest

from bpm_tasks.exports import ExportError, read_export

HEADER = '"#","Date Time, GMT-06:00","Intensity, Lux (LGR S/N: 11, SEN S/N: 11)"'
UX90_HEADER = '"#","Date Time, GMT-06:00","Light (LGR S/N: 22)","Occupancy (LGR S/N: 22)"'


def lines(*rows):
    return "".join(f"{row}\n" for row in rows).encode()


def stamped(*stamps, header=HEADER):
    return lines(header, *(f"{n},{stamp},{n}.5" for n, stamp in enumerate(stamps, start=1)))


def values(content, **options):
    return read_export(content, **options).channels[0].values.tolist()


def utc(content, **options):
    times_ms = read_export(content, **options).channels[0].times_ms
    return [str(time) for time in times_ms.astype("datetime64[ms]").astype("datetime64[s]")]


def refusal(content, match=None, **options):
    with pytest.raises(ExportError, match=match) as caught:
        read_export(content, **options)
    return caught.value.kind
