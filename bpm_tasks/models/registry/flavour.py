"""An updated or calibrated BPM as an MLflow model that needs only NumPy and pandas. No pickle."""

import tempfile
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from bpm_tasks._util.digests import digest
from bpm_tasks._util.resources import PACKAGE
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import SITUATIONS, Factors
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.predictor import Network

# Each model carries a copy of these. They import one another relatively, and nothing else of ours.
MODEL_CODE = (
    "_util/arrays.py",
    "method/contexts.py",
    "method/factors.py",
    "method/lamp/model.py",
    "method/lightswitch.py",
    "method/predictor.py",
    "method/table.py",
    "models/registry/loader.py",
)


def input_example(factors: Factors) -> pd.DataFrame:
    """One row for each situation."""
    rows = np.arange(len(SITUATIONS))
    conditions = rows % np.array(factors.level_counts, np.intp)[:, None]
    return Contexts(factors, rows, conditions, np.array([700.0, 500, 200, 50])).to_frame()


def signature(factors: Factors) -> ModelSignature:
    # MLflow's fixed types refuse 0/1 for a boolean and 5 for a double. `Contexts` checks instead.
    inputs = [ColSpec(AnyType(), each.column, required=not each.optional) for each in factors]
    return ModelSignature(Schema([*inputs]), Schema([ColSpec("double", "p_light_on")]))


def save_model(model: Network | LampModel, folder: Path) -> None:
    sources = {name: (PACKAGE / name).read_text("utf-8") for name in MODEL_CODE}
    # Named by its content, so that models of different releases can share a process.
    package = f"updated_bpm_{digest(sources)[:12]}"
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in sources.items():
            file = Path(scratch, package, name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(source, "utf-8")
        weights = Path(scratch, "network.npz" if isinstance(model, Network) else "calibrated.npz")
        weights.write_bytes(model.to_bytes())
        mlflow.pyfunc.save_model(
            folder,
            loader_module=f"{package}.models.registry.loader",
            data_path=str(weights),
            code_paths=[str(Path(scratch, package))],
            signature=signature(model.factors),
            input_example=input_example(model.factors),
            pip_requirements=["mlflow", "numpy", "pandas"],
        )
