"""Writes a series of readings in each dialect that the reader knows."""

import csv
import io
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

SERIAL = "10000001"
START = datetime(2024, 1, 18, 14, 0, tzinfo=UTC)
_LOGGER = f"(LGR S/N: {SERIAL}, SEN S/N: {SERIAL})"


@dataclass(frozen=True)
class Dialect:
    """HOBOware's default CSV unless changed. A `|` in `stamp` starts a new cell."""

    above: tuple[str, ...] = (f'"Plot Title: {SERIAL}"',)
    row_number: str | None = "#"
    stamp_headings: tuple[str, ...] = ("Date Time, GMT-06:00",)
    others: tuple[str, ...] = (f"Temp, °C {_LOGGER}", f"RH, % {_LOGGER}")
    light: str = f"Intensity, Lux {_LOGGER}"
    events: tuple[str, ...] = (f"Host Connected (LGR S/N: {SERIAL})", "End Of File")
    stamp: str = "%m/%d/%y %I:%M:%S {half}"
    halves: tuple[str, str] = ("AM", "PM")
    order: str = "mdy"
    wall_clock: str | None = None  # a zone; without one, six hours behind UTC
    delimiter: str = ","
    decimal: str = "."
    thousands: str = ""
    lux_per_unit: float = 1.0
    newline: str = "\r\n"
    encoding: str = "utf-8-sig"  # or "xlsx"


HOBOWARE = Dialect()
HOBOCONNECT = Dialect(
    above=(),
    stamp_headings=("Date-Time (CST/CDT)",),
    others=("Ch:1 - Temperature   (°C)",),
    light="Ch:2 - Light   (lux)",
    events=("Button Down", "End of File"),
    stamp="%m/%d/%Y %H:%M:%S",
    wall_clock="America/Chicago",
    encoding="utf-8",
)
HOBOMOBILE = Dialect(
    above=(f"Serial Number:{SERIAL} --", ""),
    row_number=None,
    stamp_headings=("Date Time, GMT -0600",),
    others=("Temp, (*C)",),
    light="Intensity, ( lux)",
    events=("Button Down", "EOF"),
    stamp="%Y-%m-%d %H:%M:%S",
    order="ymd",
    thousands=",",
    newline="\n",
    encoding="ascii",
)
DIALECTS = {
    "hoboware": HOBOWARE,
    "hoboconnect": HOBOCONNECT,
    "hobomobile": HOBOMOBILE,
    "workbook": replace(HOBOCONNECT, encoding="xlsx", order="ymd"),
    "hobolink": Dialect(
        above=(),
        row_number=None,
        stamp_headings=("Date", "Time"),
        others=(),
        light=f"Light (MX2202 {SERIAL}:{SERIAL}-2),lux,Room 210",
        events=(),
        stamp="%m/%d/%Y|%H:%M:%S %z",
        wall_clock="America/Chicago",
    ),
    "foot-candles": Dialect(light=f"Intensity, lum/ft² {_LOGGER}", lux_per_unit=10.7639),
    "excel-unicode": Dialect(
        stamp="%m/%d/%Y|%I:%M:%S|{half}", delimiter="\t", encoding="utf-16", events=()
    ),
    "no-quotes": Dialect(
        stamp_headings=("Date", "Time, GMT-06:00"),
        light=f"Intensity (Lux) LGR S/N: {SERIAL},  #{SERIAL}",
        stamp="%y-%m-%d|%H:%M:%S",
        order="ymd",
        delimiter="\t",
        thousands=",",
    ),
    "german": Dialect(
        above=('"Plot-Titel: Büro"',),
        row_number="Anz.",
        stamp_headings=("Datum Zeit, GMT-06:00",),
        light=f"Intensität, Lux {_LOGGER}",
        events=("Dateiende",),
        stamp="%d.%m.%y %H:%M:%S",
        order="dmy",
        delimiter=";",
        decimal=",",
        thousands=".",
        encoding="cp1252",
    ),
    "french": Dialect(
        above=('"Titre de tracé : bureau"',),
        stamp_headings=("Date Heure, GMT-06:00",),
        light=f"Intensité, Lux {_LOGGER}",
        events=("Hôte connecté", "Arrêté"),
        stamp="%d/%m/%Y %H:%M:%S",
        order="dmy",
        delimiter=";",
        decimal=",",
        thousands="\xa0",
        encoding="cp1252",
    ),
    "spanish": Dialect(
        above=('"Título de trazado: oficina"',),
        row_number="N.º",
        stamp_headings=("Fecha Tiempo, GMT-06:00",),
        light=f"Intensidad, lum/pie² {_LOGGER}",
        lux_per_unit=10.7639,
        halves=("a.\xa0m.", "p.\xa0m."),
        decimal=",",
    ),
    "portuguese": Dialect(
        above=('"Título do gráfico: escritório"',),
        stamp_headings=("Data Hora, GMT-06:00",),
        light=f"Intensidade, Lux {_LOGGER}",
        stamp="%d-%m-%Y %Hh%M:%S",
        order="dmy",
        encoding="cp1252",
    ),
    "japanese": Dialect(
        above=('"プロット タイトル: 事務室"',),
        stamp_headings=("日付 時間, GMT-06:00",),
        others=(f"温度, °C {_LOGGER}",),
        light=f"照度, Lux {_LOGGER}",
        events=("ファイルの終わり",),
        halves=("午前", "午後"),
        encoding="cp932",
    ),
}


def regular_times(count, step_s=5, start=START):
    return [start + timedelta(seconds=step_s * index) for index in range(count)]


def epoch_ms(times):
    return [round(time.timestamp() * 1000) for time in times]


def write_export(times, values, dialect=HOBOWARE):
    """The bytes of a file of readings at aware `times`; `values` are in the dialect's unit."""
    zone = ZoneInfo(dialect.wall_clock) if dialect.wall_clock else timezone(timedelta(hours=-6))
    numbered = dialect.row_number is not None
    header = [dialect.row_number] * numbered
    header += [*dialect.stamp_headings, *dialect.others, dialect.light, *dialect.events]
    rows = [
        [index] * numbered
        + _stamp_cells(time.astimezone(zone), dialect)
        + [_number(21.5, dialect)] * len(dialect.others)
        + [_number(value, dialect)]
        + [""] * len(dialect.events)
        for index, (time, value) in enumerate(zip(times, values, strict=True), start=1)
    ]
    if dialect.encoding == "xlsx":
        return write_workbook({"Data": [header, *rows], "Details": [["Serial Number", SERIAL]]})
    text = io.StringIO()
    text.writelines(line + dialect.newline for line in dialect.above)
    writer = csv.writer(text, delimiter=dialect.delimiter, lineterminator=dialect.newline)
    writer.writerows([header, *rows])
    return text.getvalue().encode(dialect.encoding)


def write_workbook(sheets):
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _stamp_cells(local, dialect):
    if dialect.encoding == "xlsx":
        return [local.replace(tzinfo=None)]
    return local.strftime(dialect.stamp).format(half=dialect.halves[local.hour >= 12]).split("|")


def _number(value, dialect):
    if dialect.encoding == "xlsx":
        return value
    return f"{value:,.1f}".translate({ord(","): dialect.thousands, ord("."): dialect.decimal})
