"""The `[method]` table of `lab.toml`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from bpm_tasks.method.own_bpm import ExistingBpmSetting

Ratio = Annotated[float, Field(ge=0, le=1)]

# For each key that a release has renamed: its first name, and today's. Users' lab.toml and the
# warehouse's trainings may still hold the first.
RENAMED_KEYS: dict[str, str] = {}

# The paper, as written. Any of these can still be set beside the preset.
PAPER = {
    "rows": "paper",
    "trainer": "greedy",
    "learning_rate": 1e-6,
    "batch_size": 4000,
    "stop_at_convergence": False,
}


class MethodSettings(BaseModel):
    """Every number that shapes the updated BPMs."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    preset: Literal["default", "paper"] = Field(
        default="default", description="`paper` follows the paper, and trains for many hours."
    )
    rows: Literal["covering", "paper"] = Field(
        default="covering",
        description="`covering` gives both datasets the lamp's previous state and the same "
        "contexts, from darkness to full daylight. `paper` builds them as the paper does.",
    )
    trainer: Literal["joint", "greedy"] = Field(
        default="joint", description="One network for all ratios, or the paper's loop for each."
    )
    seed: int = Field(default=0, ge=0, description="The same seed gives the same numbers.")
    ratios: tuple[Ratio, ...] = Field(
        default=tuple(tenth / 10 for tenth in range(11)),
        min_length=1,
        description="The mixture ratios α: 0 is the existing BPM alone, 1 the experiment alone.",
    )
    existing_bpm: ExistingBpmSetting = Field(
        default="hunt",
        description="The curve for switching on, which the experiment is mixed into.",
    )
    sampled_rows: int = Field(
        default=5000, ge=100, description="Synthetic IVE rows sampled from the HMM."
    )
    spread_rows: int = Field(
        default=15_000,
        ge=0,
        description="Further rows, spread over the contexts between and beyond the tested ones.",
    )
    existing_rows: int = Field(
        default=5000, ge=100, description="With the paper's rows: the existing BPM's rows."
    )
    existing_lux: tuple[Annotated[float, Field(ge=0)], Annotated[float, Field(ge=0)]] = Field(
        default=(200, 700), description="With the paper's rows: the range that they are drawn from."
    )
    baum_welch_iterations: int = Field(
        default=10, ge=0, description="With the paper's rows: iterations of the untied HMM."
    )
    rows_at_knee: bool = Field(
        default=False, description="Train on as many rows as the learning curve's knee shows."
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
        default=0.012, gt=0, description="Adam's first rate. It falls as the error levels off."
    )
    batch_size: int = Field(default=128, ge=1, description="Rows in each training step.")
    tolerance: float = Field(
        default=0.004,
        ge=0,
        description="Converged means that every ratio is within this of its mixture of the "
        "testing datasets (joint), or that predictions change by less (greedy).",
    )
    stop_at_convergence: bool = Field(
        default=True, description="Otherwise training runs all its epochs, at a constant rate."
    )
    max_steps: int = Field(default=10_000, ge=1, description="The joint trainer's last step.")
    initial_epochs: int = Field(
        default=60_000, ge=1, description="The greedy trainer's epochs on the existing BPM alone."
    )
    epochs: int = Field(default=400_000, ge=1, description="Its epochs for each ratio.")
    check_rows: int = Field(
        default=1000, ge=1, description="Testing rows of each dataset that it measures each epoch."
    )
    ranking_epochs: int = Field(
        default=400_000,
        ge=1,
        description="With the paper's rows: epochs for each factor of the ranking.",
    )

    @model_validator(mode="before")
    @classmethod
    def _rename_keys_and_apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = {RENAMED_KEYS.get(key, key): value for key, value in given.items()}
        return PAPER | given if given.get("preset") == "paper" else given

    @property
    def follows_paper(self) -> bool:
        """Then the models are not told the lamp's previous state, and nothing is calibrated."""
        return self.rows == "paper"

    def under_first_names(self) -> dict[str, Any]:
        """What a training's fingerprint is made from, so that renaming a key trains nothing."""
        first_names = {name: first for first, name in RENAMED_KEYS.items()}
        return {first_names.get(key, key): value for key, value in self.model_dump().items()}

    @model_validator(mode="after")
    def _trainer_fits_rows(self) -> Self:
        if self.rows == "paper" and self.trainer == "joint":
            raise ValueError('`rows = "paper"` needs `trainer = "greedy"`')
        return self

    @field_validator("ratios")
    @classmethod
    def _ascending_and_distinct(cls, ratios: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(ratios)))
