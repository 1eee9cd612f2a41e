"""An updated BPM as an MLflow model that needs NumPy and pandas alone, and holds no pickle."""

import tempfile
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from bpm_tasks.digests import digest
from bpm_tasks.method import predictor
from bpm_tasks.registry import loader

INPUT_EXAMPLE = pd.DataFrame(
    {
        "occupied": [True, True, False, False],
        "leave": ["none", "none", "short", "long"],
        "outdoor": ["dark", "bright", "normal", "dark"],
        "work_area_lux": [50.0, 700.0, 500.0, 200.0],
    }
)
# MLflow's fixed types refuse 0/1 for a boolean and an integer for a double. The predictor checks.
SIGNATURE = ModelSignature(
    inputs=Schema(
        [ColSpec(AnyType(), name, required=name != "outdoor") for name in INPUT_EXAMPLE.columns]
    ),
    outputs=Schema([ColSpec("double", "p_light_on")]),
)


def save_model(network: predictor.Network, folder: Path) -> None:
    sources = {
        "method/predictor.py": Path(predictor.__file__).read_text(),
        "registry/loader.py": Path(loader.__file__).read_text(),
    }
    # Named by its content, so that models of different releases can share a process.
    package = f"updated_bpm_{digest(sources)[:12]}"
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in sources.items():
            file = Path(scratch, package, name)
            file.parent.mkdir(parents=True)
            file.write_text(source)
        weights = Path(scratch, "network.npz")
        weights.write_bytes(network.to_bytes())
        mlflow.pyfunc.save_model(
            folder,
            loader_module=f"{package}.registry.loader",
            data_path=str(weights),
            code_paths=[str(Path(scratch, package))],
            signature=SIGNATURE,
            input_example=INPUT_EXAMPLE,
            pip_requirements=["mlflow", "numpy", "pandas"],
        )
