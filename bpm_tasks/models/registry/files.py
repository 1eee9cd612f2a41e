"""The files of each registered version. The warehouse has what it takes to write them again."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.tracking import external_uri
from bpm_tasks.models.registry.names import model_name

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from bpm_tasks.method.lamp.model import LampModel
    from bpm_tasks.method.predictor import Network


def log_model_files(client: "MlflowClient", run_id: str, predictor: "Network | LampModel") -> None:
    from bpm_tasks.method.predictor import Network
    from bpm_tasks.models.registry.flavour import save_model

    with tempfile.TemporaryDirectory() as scratch:
        save_model(predictor, Path(scratch, "model"))
        if isinstance(predictor, Network):
            from bpm_tasks.method.network.keras_file import save_keras

            save_keras(predictor, Path(scratch, "network.keras"))
        client.log_artifacts(run_id, scratch)


def lacks_files(source: str) -> bool:
    """Of a version's source. We can tell only where it is a folder on this machine."""
    parts = urlsplit(source)
    folder = Path(unquote(parts.path))
    needed = "MLmodel", "code", "data"
    return parts.scheme == "file" and not all((folder / name).exists() for name in needed)


def has_lost_its_folder(lab: Lab, office: str) -> bool:
    """A quick look, without MLflow, for an office that has registered versions."""
    return not external_uri() and not (lab.folder.root / "mlflow" / model_name(office)).exists()
