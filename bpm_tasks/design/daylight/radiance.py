"""A matrix as Radiance's dctimestep and rmtxop write it: a header, an empty line, and numbers."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bpm_tasks._util.errors import UserError
from bpm_tasks.design.daylight.matrices import Matrix

START = b"#?RADIANCE"
_TO_LUX = "rmtxop -c 47.4 119.9 11.6"
_BINARY_TYPES = {"float": "f4", "double": "f8"}
_BLOCK_BYTES = 1 << 22
_SPACE = re.compile(rb"\s|\Z")
# Radiance puts spaces between a value's three channels, and tabs between values.
_RGB = r" ?\S+e[-+]\d+ \S+e[-+]\d+ \S+e[-+]\d+\t"
_MATRIX_COMMAND = r"(?m)^.*\b(?:rmtxop|rcomb)\b.*"


def read_matrix(content: bytes) -> Matrix:
    end = re.search(rb"\n\r?\n", content)
    if end is None:
        raise UserError("No empty line ends the Radiance header. Write the matrix again.")
    header, body = content[: end.start()].decode("latin-1"), memoryview(content)[end.end() :]
    # The headers of a command's inputs are indented, so they do not match.
    settings = dict(re.findall(r"(?m)^(\w+)= *(\S+)", header))
    form = settings.get("FORMAT", "ascii")
    if form == "ascii":
        values = _ascii_values(body)
        first_line = bytes(body[:_BLOCK_BYTES]).lstrip().partition(b"\n")[0]
    elif form in _BINARY_TYPES:
        kind = np.dtype((">" if settings.get("BigEndian") == "1" else "<") + _BINARY_TYPES[form])
        values, first_line = np.frombuffer(body, kind, len(body) // kind.itemsize), b""
    else:
        raise UserError(
            f"This is a Radiance picture or scene (FORMAT={form}). Give a matrix of the sensors' "
            "illuminance, as ascii, float or double."
        )
    matrix = values.reshape(_shape(settings, len(values), first_line))
    _check_commands(header, channels=matrix.shape[2])
    exposures = re.findall(r"(?m)^EXPOSURE= *(\d*\.?\d+(?:e[-+]?\d+)?)", header)
    with np.errstate(all="ignore"):  # A damaged number is refused if its sensor is picked.
        return matrix / (math.prod(map(float, exposures)) or 1) if exposures else matrix


def check_is_lux_table(text: str) -> None:
    """Refuses Radiance's other text files, which would pass for tables of lux."""
    if re.match(_RGB, text[:100]):
        raise UserError(
            "These are Radiance's red, green and blue with no header. Keep the header, or "
            f"convert them to lux with {_TO_LUX}."
        )
    if "weather_data_file_units" in text[:1000]:
        raise UserError("A .wea file holds radiation outdoors. Use the EPW that it was made from.")


def _ascii_values(body: memoryview) -> Matrix:
    """In blocks, because a grid's text can be most of a gigabyte."""
    blocks, start = [np.empty(0)], 0
    while start < len(body):
        space = _SPACE.search(body, start + _BLOCK_BYTES)
        end = space.end() if space else len(body)
        try:
            text = pa.array([bytes(body[start:end]).strip()], pa.string())
            if text[0].as_buffer().size:
                words = pc.ascii_split_whitespace(text).flatten()
                blocks.append(words.cast(pa.float64()).to_numpy())
        except pa.ArrowInvalid:
            raise UserError(
                "There is more than plain numbers under the Radiance header. Use the matrix as "
                "Radiance wrote it, with no messages in it."
            ) from None
        start = end
    return np.concatenate(blocks)


def _shape(settings: dict[str, str], count: int, first_line: bytes) -> tuple[int, int, int]:
    """What the header leaves out follows from the count of numbers, or from the first line."""
    stated = (settings.get(name, "") for name in ("NROWS", "NCOLS", "NCOMP"))
    rows, columns, channels = (int(size) if size.isdecimal() else 0 for size in stated)
    if not channels and rows and columns:
        channels = 1 if count == rows * columns else 3
    elif not channels:
        channels = 3 if len(first_line.partition(b"\t")[0].split()) in (0, 3) else 1
    columns = columns or (count // rows if rows else len(first_line.split())) // channels or 1
    rows = rows or count // (columns * channels) or 1
    if count != rows * columns * channels:
        raise UserError(
            f"The Radiance header calls for {rows * columns * channels:,} numbers, and "
            f"{count:,} follow it. The file is cut short or was edited. Write it again."
        )
    if channels not in (1, 3):
        raise UserError(
            f"The matrix has {channels} spectral channels. Convert it to lux with rmtxop -c Y."
        )
    return rows, columns, channels


def _check_commands(header: str, channels: int) -> None:
    """The header lists the commands that made the matrix, which can show that it is not lux."""
    if re.match(r".*\n.*gendaymtx\b", header) and not re.search("dctimestep|rmtxop|rcomb", header):
        raise UserError("This is the sky. Give the sensors' matrix that dctimestep makes from it.")
    commands = " ".join(re.findall(_MATRIX_COMMAND, header))
    is_scaled = re.search(r" -s 179\b", commands)
    if channels == 3 and (is_scaled or " -c " in commands):
        raise UserError(
            "The three channels were already scaled or mixed, so their unit is unknown. "
            f"Convert the original matrix to lux with {_TO_LUX}."
        )
    weights = re.findall(r" -c((?: +\d*\.?\d+){3})", commands)
    is_radiometric = re.search(r" -c [RGBA] ", commands) or (
        weights and all(sum(map(float, each.split())) < 1.1 for each in weights)
    )
    if is_radiometric and not is_scaled:
        raise UserError(f"The option -c in the header gives W/m², not lux. Use {_TO_LUX}.")
