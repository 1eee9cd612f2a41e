"""What MLflow calls to load a version. Each model carries a copy, beside the predictor's."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException

from ...method.contexts import ContextError
from ...method.lamp.model import LampModel
from ...method.predictor import Network


class RefusedContext(MlflowException, ValueError):
    """MLflow's server passes on the message of its own kind of error alone."""


class RegisteredBpm:
    def __init__(self, model: Network | LampModel) -> None:
        self._model = model

    def get_raw_model(self) -> "RegisteredBpm":
        """The same model without MLflow's check of its input, which is a loop over each cell."""
        return self

    def predict(self, contexts: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        try:
            chances = self._model.predict(contexts)
        except ContextError as error:
            raise RefusedContext.invalid_parameter_value(str(error)) from None
        return pd.DataFrame({"p_light_on": chances}, index=contexts.index)


def _load_pyfunc(data_path: str) -> RegisteredBpm:
    file = Path(data_path)
    kind = LampModel if file.name == "calibrated.npz" else Network
    return RegisteredBpm(kind.from_bytes(file.read_bytes()))
