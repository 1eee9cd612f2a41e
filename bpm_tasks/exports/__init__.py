"""Read the exports of HOBO loggers, in the forms in which people save them."""

from bpm_tasks._util.times import DateOrder
from bpm_tasks._util.workbooks import MAX_UNPACKED_BYTES
from bpm_tasks.exports.errors import ExportError, RefusalKind
from bpm_tasks.exports.limits import MAX_EXPORT_BYTES
from bpm_tasks.exports.model import Channel, Export, Quantity
from bpm_tasks.exports.reader import READER_VERSION, read_export

__all__ = [
    "MAX_EXPORT_BYTES",
    "MAX_UNPACKED_BYTES",
    "READER_VERSION",
    "Channel",
    "DateOrder",
    "Export",
    "ExportError",
    "Quantity",
    "RefusalKind",
    "read_export",
]
