"""The files of each registered version. The warehouse has what it takes to write them again."""

import tempfile
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from bpm_tasks.lab.tracking import external_uri
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.promotion.history import latest_decision
from bpm_tasks.models.registry.names import model_name

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from bpm_tasks.method.lamp.model import LampModel
    from bpm_tasks.method.predictor import Network


def log_model_files(client: MlflowClient, run_id: str, predictor: Network | LampModel) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in _files_of(predictor).items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        client.log_artifacts(run_id, scratch)


# Offices with one experiment share its networks, and saving one takes as long as registering it.
@lru_cache(maxsize=32)
def _files_of(predictor: Network | LampModel) -> dict[Path, bytes]:
    from bpm_tasks.method.predictor import Network
    from bpm_tasks.models.registry.flavour import save_model

    with tempfile.TemporaryDirectory() as scratch:
        save_model(predictor, Path(scratch, "model"))
        if isinstance(predictor, Network):
            from bpm_tasks.method.network.keras_file import save_keras

            save_keras(predictor, Path(scratch, "network.keras"))
        files = (path for path in Path(scratch).rglob("*") if path.is_file())
        return {file.relative_to(scratch): file.read_bytes() for file in files}


def lacks_files(source: str) -> bool:
    """Of a version's source. We can tell only where it is a folder on this machine."""
    parts = urlsplit(source)
    folder = Path(unquote(parts.path))
    needed = "MLmodel", "code/*/**/*.py", "data/*.npz"
    return parts.scheme == "file" and not all(any(folder.glob(pattern)) for pattern in needed)


def holder_lacks_files(run: OfficeRun) -> bool:
    """A quick look, without MLflow, at the alias's version in the lab's own registry."""
    holder = latest_decision(run.lab.warehouse, run.office).holder
    version = run.registry.versions().get(holder) if holder else None
    if version is None or external_uri():
        return False
    folder = run.lab.folder.root / "mlflow" / model_name(run.office) / version.run_id
    return lacks_files((folder / "artifacts/model").as_uri())
