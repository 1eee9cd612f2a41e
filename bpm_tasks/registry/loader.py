"""What MLflow calls to load an updated BPM. Each model carries a copy, beside the predictor's."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..method.predictor import Network


class UpdatedBpm:
    def __init__(self, network: Network) -> None:
        self._network = network

    def predict(self, contexts: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        return pd.DataFrame({"p_light_on": self._network.predict(contexts)}, index=contexts.index)


def _load_pyfunc(data_path: str) -> UpdatedBpm:
    return UpdatedBpm(Network.from_bytes(Path(data_path).read_bytes()))
