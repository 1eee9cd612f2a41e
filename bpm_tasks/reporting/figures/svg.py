"""Charts as SVG. Line styles and markers carry the meaning, so grey print loses none.

They are written directly. Each mark then has its own text on hover with no script, panels flow onto
a phone's width, and a report takes milliseconds to draw where Matplotlib takes seconds.
"""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import isnan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup, escape
from numpy.typing import ArrayLike
from PIL import Image

from bpm_tasks._util.arrays import Floats
from bpm_tasks.reporting.figures.axes import Axis

Style = Mapping[str, object]  # Attributes of SVG, with _ for -.

ACCENT, DARK, LIGHT = "#0b5394", "#222222", "#8f8f8f"
UNKNOWN: Style = {"fill": "url(#unknown)"}
PANEL, HALF, WIDE = 245, 490, 980  # Widths, in pixels.
_MARKERS = {
    "circle": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "square": "m-4-4h8v8h-8z",
    "up": "m0-6l6 10h-12z",
    "down": "m0 6l6-10h-12z",
    "diamond": "m0-8l8 8-8 8-8-8z",
}
_HATCHING = (
    '<defs><pattern id="unknown" width="6" height="6" patternUnits="userSpaceOnUse">'
    '<path d="M0 0h6v6H0z" fill="#fff"/><path d="M-1 1l2-2M0 6l6-6M5 7l2-2" stroke="#c9857e"/>'
    "</pattern></defs>"
)
_LETTER_PX, _LINE_PX, _LONGEST_LABEL = 6.6, 15, 32


class Drawing(NamedTuple):
    width: float
    height: float
    body: str
    label: str = ""


@dataclass
class Chart:
    x: Axis
    y: Axis
    title: str = ""  # It may have several lines.
    width: float = HALF
    height: float = 170  # Of the plot alone.
    left: float = 0  # The room for the y axis, where charts must line up. Else what it needs.
    _marks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        longest = min(max(map(len, self.y.ticks.values()), default=0), _LONGEST_LABEL)
        self.left = self.left or 12 + _LETTER_PX * longest + 18 * bool(self.y.label)
        self._top = 12 + _LINE_PX * len(self.title.splitlines())
        self._right, self._bottom = self.width - 16, self._top + self.height

    def line(self, x: ArrayLike, y: ArrayLike, style: Style) -> None:
        """It is broken wherever `y` is NaN."""
        points, command = [], "M"
        for across, down in zip(self._across(x).tolist(), self._down(y).tolist(), strict=True):
            points.append("" if isnan(down) else f"{command}{across:.1f} {down:.1f}")
            command = "M" if isnan(down) else "L"
        self._marks.append(_tag("path", d="".join(points), fill="none", **style))

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, style: Style) -> None:
        across = np.append(self._across(x), self._across(x)[::-1])
        down = np.append(self._down(low), self._down(high)[::-1])
        points = " ".join(f"{a:.1f},{d:.1f}" for a, d in zip(across, down, strict=True))
        self._marks.append(_tag("polygon", points=points, **style))

    def segment(self, x: ArrayLike, y: ArrayLike, style: Style, tip: str = "") -> None:
        """Each of `x` and `y` is one value, or a pair of ends."""
        across, down = self._across(x), self._down(y)
        ends = {"x1": across[0], "x2": across[-1], "y1": down[0], "y2": down[-1]}
        self._marks.append(_tag("line", _tip(tip), **ends, **style))

    def box(self, x: ArrayLike, y: ArrayLike, style: Style, tip: str = "") -> None:
        across, down = self._across(x), self._down(y)
        size = {"width": np.ptp(across), "height": np.ptp(down)}
        self._marks.append(_tag("rect", _tip(tip), x=across.min(), y=down.min(), **size, **style))

    def dot(self, x: float, y: float, style: Style, tip: str = "") -> None:
        self._marks.append(_marker(self._across(x)[0], self._down(y)[0], style, tip))

    def on_hover(self, edges: Floats, tips: Iterable[str]) -> None:
        """Text for each upright strip between two edges. Marks drawn later have their own."""
        strips = (
            f'<rect class="strip" x="{left:.1f}" y="{self._top}" width="{right - left:.1f}" '
            f'height="{self.height}">{_tip(tip)}</rect>'
            for (left, right), tip in zip(pairwise(self._across(edges).tolist()), tips, strict=True)
        )
        self._marks.append(_tag("g", "".join(strips), fill=ACCENT, fill_opacity=0))

    def cells(self, darkness: Floats) -> None:
        """Fill the plot with `[row, column]`, from 0 to 1 and upwards. NaN is hatched."""
        self.box([self.x.low, self.x.high], [self.y.low, self.y.high], UNKNOWN)
        grey = 250 - 240 * np.nan_to_num(darkness).clip(0, 1)
        pixels = np.stack([grey, 255 * ~np.isnan(darkness)], axis=-1)[::-1].astype(np.uint8)
        Image.fromarray(pixels).save(png := io.BytesIO(), "png")
        place = {"x": self.left, "y": self._top, "width": self._right - self.left}
        url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        look = {"preserveAspectRatio": "none", "style": "image-rendering:pixelated"}
        self._marks.append(_tag("image", href=url, height=self.height, **place, **look))

    @cached_property
    def drawing(self) -> Drawing:
        """Marks that are added after this are not shown."""
        middle, parts = (self.left + self._right) / 2, []
        for row, line in enumerate(self.title.splitlines(), start=1):
            # A wide chart scrolls on a phone, where its middle is out of sight.
            across, anchor = (
                (self.left, "start") if self.width == WIDE else (self.width / 2, "middle")
            )
            parts.append(_text(line, across, _LINE_PX * row, anchor, font_weight=600))
        for value, label in self.y.ticks.items():
            down = self._down(value)[0]
            parts.append(_tag("path", d=f"M{self.left} {down:.1f}H{self._right}", stroke="#e8e8e8"))
            parts.append(_text(label, self.left - 6, down + 4, "end", _LONGEST_LABEL))
        for value, label in self.x.ticks.items():
            across = self._across(value)[0]
            parts.append(_tag("path", d=f"M{across:.1f} {self._bottom}v4", stroke=DARK))
            parts.append(_text(label, across, self._bottom + 17))
        frame = f"M{self.left} {self._top}V{self._bottom}H{self._right}"
        parts += [
            _tag("path", d=frame, fill="none", stroke=DARK),
            _text(self.x.label, middle, self._bottom + 34),
            _text(self.y.label, -(self._top + self._bottom) / 2, 13, transform="rotate(-90)"),
        ]
        height = self._bottom + (44 if self.x.label else 26)
        label = self.title or f"{self.y.label} by {self.x.label}".removeprefix(" by ")
        return Drawing(self.width, height, "".join(parts + self._marks), label)

    def _across(self, values: ArrayLike) -> Floats:
        return self.left + self.x.share(values) * (self._right - self.left)

    def _down(self, values: ArrayLike) -> Floats:
        return self._bottom - self.y.share(values) * self.height


@dataclass(frozen=True)
class Figure:
    charts: Sequence[Chart]
    legend: Mapping[str, Style] = field(default_factory=dict)
    data: pd.DataFrame = field(default_factory=pd.DataFrame)  # All that it shows.

    @property
    def html(self) -> Markup:
        keys = "".join(_svg(_key(*each)) for each in self.legend.items())
        charts = "".join(_svg(chart.drawing) for chart in self.charts)
        kind = "charts wide" if self.charts[0].width == WIDE else "charts"
        return Markup(f'<div class="legend">{keys}</div><div class="{kind}">{charts}</div>')

    @property
    def file(self) -> str:
        """As one SVG, with the legend and the charts in rows."""
        placed, top, widest = [], 0.0, 0.0
        keys = [_key(*each) for each in self.legend.items()]
        for group in (keys, [chart.drawing for chart in self.charts]):
            left, tallest = 0.0, 0.0
            for drawing in group:
                if left + drawing.width > WIDE:
                    left, top, tallest = 0, top + tallest, 0
                placed.append(_tag("g", drawing.body, transform=f"translate({left:g} {top:g})"))
                left, tallest = left + drawing.width, max(tallest, drawing.height)
                widest = max(widest, left)
            top += tallest
        return _svg(Drawing(widest, top, "".join(placed)), xmlns="http://www.w3.org/2000/svg")


def _key(label: str, style: Style) -> Drawing:
    if "marker" in style:
        sample = _marker(18, 12, style)
    else:
        sample = _tag("path", d="M6 6h24v12H6z" if "fill" in style else "M6 12h24", **style)
    return Drawing(54 + _LETTER_PX * len(label), 24, sample + _text(label, 36, 16, "start"), label)


def _svg(drawing: Drawing, **more: str) -> str:
    width, height, body, label = drawing
    paper = _tag("rect", width=width, height=height, fill="#fff")
    named = {"role": "img", "aria_label": label} if label else {}
    size = {"width": width, "height": height, "viewBox": f"0 0 {width:g} {height:g}"}
    font = {"font_family": "system-ui, sans-serif", "font_size": 12}
    hatching = _HATCHING if "url(#unknown)" in body else ""
    return _tag("svg", hatching + paper + body, **size, **font, **named, **more)


def _marker(across: float, down: float, style: Style, tip: str = "") -> str:
    look = {name: value for name, value in style.items() if name != "marker"}
    outline = f"M{across:.1f} {down:.1f}{_MARKERS[str(style['marker'])]}"
    return _tag("path", _tip(tip), d=outline, **look)


def _text(
    text: str, x: float, y: float, anchor: str = "middle", longest: int = 200, **more: object
) -> str:
    shown = escape(text) if len(text) <= longest else f"{escape(text[: longest - 1])}…{_tip(text)}"
    return _tag("text", shown, x=x, y=y, text_anchor=anchor, fill=DARK, **more) if text else ""


def _tip(text: str) -> str:
    return f"<title>{escape(text)}</title>" if text else ""


def _tag(name: str, inner: str = "", /, **attributes: Any) -> str:
    written = "".join(
        f' {key.replace("_", "-")}="{_value(value)}"' for key, value in attributes.items()
    )
    return f"<{name}{written}>{inner}</{name}>"


def _value(value: object) -> str:
    return f"{round(float(value), 2):g}" if isinstance(value, float) else escape(value)
