"""The `[method]` table of `lab.toml`."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

# Raise this when the same experiment and settings would give other numbers: labs then retrain.
METHOD_VERSION: int = 1

Ratio = Annotated[float, Field(ge=0, le=1)]


class MethodSettings(BaseModel):
    """Every number that shapes the updated BPMs."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(default=0, ge=0, description="The same seed gives the same numbers.")
    ratios: tuple[Ratio, ...] = Field(
        default=tuple(tenth / 10 for tenth in range(11)),
        min_length=1,
        description="The mixture ratios α: 0 is the existing BPM alone, 1 the experiment alone.",
    )
    existing_bpm: Literal["hunt", "reinhart_voss", "gunay"] = Field(
        default="hunt", description="The published model that the experiment is mixed into."
    )
    sampled_rows: int = Field(
        default=5000, ge=100, description="Synthetic IVE rows sampled from the HMM."
    )
    spread_rows: int = Field(
        default=15_000,
        ge=0,
        description="Further rows, spread over the contexts between and beyond the tested ones.",
    )
    test_share: float = Field(
        default=0.2, ge=0.01, le=0.9, description="Share of each dataset kept for testing."
    )
    noise_share: float = Field(
        default=0.05, ge=0, le=1, description="Share of synthetic training rows that get noise."
    )
    noise_sd: float = Field(
        default=0.02, ge=0, description="Standard deviation of that noise, as a probability."
    )
    hidden_units: int = Field(default=300, ge=1, description="Neurons in each hidden layer.")
    penalty: float = Field(
        default=1e-6, ge=0, description="The elastic net's L1 and L2 penalty on the weights."
    )
    learning_rate: float = Field(
        default=0.004, gt=0, description="Adam's first rate. It falls as the error levels off."
    )
    batch_size: int = Field(default=128, ge=1, description="Rows in each training step.")
    tolerance: float = Field(
        default=0.004,
        ge=0,
        description="Training has converged when no ratio's mean absolute error against its "
        "mixture of the testing datasets is above this.",
    )
    max_steps: int = Field(default=10_000, ge=1, description="Training stops here at the latest.")

    @field_validator("ratios")
    @classmethod
    def _ascending_and_distinct(cls, ratios: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(ratios)))
