"""The look of every figure. Line styles and markers carry the meaning, so grey print loses none."""

import base64
import io
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

ACCENT = "#0b5394"
DARK = "#222222"
LIGHT = "#9a9a9a"
DOTS_PER_INCH = 110


@dataclass(frozen=True)
class Picture:
    png: bytes

    @property
    def url(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


def panels(rows: int, columns: int, height_in: float, **options: Any) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes as a two-dimensional array."""
    figure = Figure(figsize=(10.5, height_in), dpi=DOTS_PER_INCH, layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, **options)
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, grid


def picture(figure: Figure) -> Picture:
    buffer = io.BytesIO()
    figure.savefig(
        buffer, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3}
    )
    return Picture(buffer.getvalue())
