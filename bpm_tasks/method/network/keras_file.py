"""An updated BPM as an ordinary Keras model."""

from pathlib import Path

from bpm_tasks.method.network.ann import build_ann
from bpm_tasks.method.predictor import Network


def save_keras(network: Network, path: Path) -> None:
    """Write the network to `path`, which ends in `.keras`.

    The model's input is `network.encoding.encode(Contexts.from_frame(contexts, network.factors))`.
    """
    build_ann(network.weights).save(path)
