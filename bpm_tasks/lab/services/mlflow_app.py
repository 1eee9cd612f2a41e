"""MLflow's server for a lab's own registry: with a login, and serving the models' files.

The registry records each file's path on this machine, because commands read it with no server.
A client at the far end of a tunnel cannot open that path. So what the server says has the address
at which it serves the file, and what it is told gets the path back.
"""

import io
import os
from typing import Any

from flask import Response
from mlflow.server import app, auth

_SERVED = b"mlflow-artifacts:/"


def create_app() -> Any:
    on_disk = f"{os.environ['BPM_MLFLOW_FILES']}/".encode()
    answer = app.wsgi_app

    def with_paths(environ: dict[str, Any], start_response: Any) -> Any:
        if environ["PATH_INFO"].endswith("/model-versions/create"):
            asked = environ["wsgi.input"].read().replace(_SERVED, on_disk)
            environ |= {"wsgi.input": io.BytesIO(asked), "CONTENT_LENGTH": str(len(asked))}
        return answer(environ, start_response)

    @app.after_request
    def with_addresses(response: Response) -> Response:
        if response.is_json and not response.is_streamed:
            response.set_data(response.get_data().replace(on_disk, _SERVED))
        return response

    app.wsgi_app = with_paths  # type: ignore[method-assign]
    return auth.create_app(app)
