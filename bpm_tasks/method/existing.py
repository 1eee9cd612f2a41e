"""Existing BPMs: the chance of switching on at arrival, given the work-area illuminance in lux."""

import numpy as np
from numpy.typing import ArrayLike

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.lightswitch import ExistingBpm
from bpm_tasks.method.own_bpm import CurveTable, HuntCurve, LogisticCurve
from bpm_tasks.method.settings import MethodSettings


def hunt(lux: ArrayLike) -> Floats:
    """Hunt (1980), with the constants that Daysim and the Modelica Buildings library use."""
    return _hunt_curve(lux, a=-0.0175, b=-4.0835, c=1.0361, m=1.8223)


def reinhart_voss(lux: ArrayLike) -> Floats:
    """Reinhart and Voss (2003), with the constants of the Modelica Buildings library."""
    return _hunt_curve(lux, a=-0.00238, b=-3.0965, c=1.0157, m=1.8536)


def gunay(lux: ArrayLike) -> Floats:
    """Gunay (2016), logistic(1.6 − 0.009 E), as in the Modelica Buildings library."""
    return _logistic(1.6 - 0.009 * np.asarray(lux, dtype=np.float64))


def existing_bpm(settings: MethodSettings) -> ExistingBpm:
    """The lab's curve."""
    match settings.existing_bpm:
        case HuntCurve(a=a, b=b, c=c, m=m):
            return lambda lux: _hunt_curve(lux, a, b, c, m)
        case LogisticCurve(intercept=intercept, slope=slope):
            return lambda lux: _logistic(intercept + slope * np.asarray(lux, dtype=np.float64))
        case CurveTable(lux=levels, probability=chances):
            return lambda lux: np.interp(np.asarray(lux, dtype=np.float64), levels, chances)
        case name:
            return {"hunt": hunt, "reinhart_voss": reinhart_voss, "gunay": gunay}[name]


def _hunt_curve(lux: ArrayLike, a: float, b: float, c: float, m: float) -> Floats:
    """a + c / (1 + exp(−b (log₁₀E − m))), clipped to [0, 1]."""
    log_lux = np.log10(np.maximum(np.asarray(lux, dtype=np.float64), 1e-9))
    return np.clip(a + c * _logistic(b * (log_lux - m)), 0, 1)


def _logistic(x: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -x))
