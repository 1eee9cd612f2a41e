"""The name of one model, whichever registry holds it."""

from typing import NamedTuple


class ModelKey(NamedTuple):
    training: str
    alpha: float
    calibration: str = ""  # Empty for an updated BPM. Else that BPM is only the prior.

    @property
    def label(self) -> str:
        return model_label(self.alpha, bool(self.calibration))


def model_label(alpha: float, calibrated: bool) -> str:
    return f"α = {alpha:g}" + (", calibrated" if calibrated else "")
