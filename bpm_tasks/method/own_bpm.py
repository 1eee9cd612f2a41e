"""The forms in which `lab.toml` can give an existing BPM."""

import itertools
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator


class _Form(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class HuntCurve(_Form):
    """a + c / (1 + exp(−b (log₁₀E − m))), clipped to [0, 1]."""

    a: float
    b: float
    c: float
    m: float


class LogisticCurve(_Form):
    """logistic(intercept + slope × E)."""

    intercept: float
    slope: float


class CurveTable(_Form):
    """Straight lines between the points, held beyond the first and the last."""

    lux: tuple[Annotated[float, Field(ge=0)], ...] = Field(min_length=2)
    probability: tuple[Annotated[float, Field(ge=0, le=1)], ...]

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if len(self.lux) != len(self.probability):
            raise ValueError("give one probability for each lux")
        if any(first >= second for first, second in itertools.pairwise(self.lux)):
            raise ValueError("list the lux in rising order, each once")
        return self


def _form(given: Any) -> str:
    keys = dict(given).keys() if isinstance(given, dict | BaseModel) else None
    if keys is None:
        return "name"
    if keys & CurveTable.model_fields.keys():
        return "table"
    return "logistic" if keys & LogisticCurve.model_fields.keys() else "curve"


ExistingBpmSetting = Annotated[
    Annotated[Literal["hunt", "reinhart_voss", "gunay"], Tag("name")]
    | Annotated[HuntCurve, Tag("curve")]
    | Annotated[LogisticCurve, Tag("logistic")]
    | Annotated[CurveTable, Tag("table")],
    Discriminator(_form),
]
