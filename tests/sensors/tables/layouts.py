"""One series of readings in each layout that a system may give it."""

import io

import numpy as np
import pandas as pd

from bpm_tasks.lab.loggers import Logger, SensorTable
from bpm_tasks.sensors.tables.reader import TableFile
from bpm_tasks.sensors.tables.scan import Scan

ZONE = "America/Chicago"
TIMES = pd.date_range("2024-03-04 23:00", periods=40, freq="5min", tz=ZONE, unit="ms")
LOCAL = TIMES.tz_localize(None)
LUX = np.arange(40) * 37.5


def table(**keys):
    return SensorTable(**{"files": "*", "time": "time"} | keys)


def scan(content, **keys):
    content = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return Scan(content, table(**keys), ZONE, None)


def table_file(content, sensors=("lux",), quantity="illuminance", logger=None, **keys):
    loggers = [
        Logger(table="t", sensor=sensor, quantity=quantity, place="desk", **logger or {})
        for sensor in sensors
    ]
    return TableFile("t", table(**keys), scan(content, **keys), loggers)


def read(*arguments, **keys):
    file = table_file(*arguments, **keys)
    return [channel for _, channel in file.channels()], file.problems


def wide(times=LOCAL, **options):
    return pd.DataFrame({"time": times, "temp": 21.5, "lux": LUX}).to_csv(index=False, **options)


def as_bytes(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


FRAME = pd.DataFrame({"time": LOCAL, "temp": 21.5, "lux": LUX})
LONG = pd.concat(
    FRAME.melt("time", var_name="what").assign(
        room=room, value=lambda f, room=room: f.value + room - 210
    )
    for room in (211, 210)
)
ANNOTATED = (
    "#group,false,false,true,true,false,false,true,true\n"
    "#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string\n"
    "#default,_result,,,,,,,\n,result,table,_start,_stop,_time,_value,_field,_measurement\n"
)
INFLUX = "\n".join(
    ANNOTATED
    + "".join(
        f",,{table},{TIMES[0].isoformat()},{TIMES[-1].isoformat()},{at.isoformat()},{lux},{field},env\n"
        for at, lux in zip(TIMES, LUX + table, strict=True)
    )
    for table, field in enumerate(("lux", "other"))
)
REPORT = "Point_1:,RM210.LUX,,5 minutes\nTime Interval:,5 Minutes\n\n" + pd.DataFrame(
    {"<>Date": LOCAL.date, "Time": LOCAL.time, "Point_1": LUX, "Point_2": "ON"}
).to_csv(index=False)
BY_ROOM = {"sensor": ["room", "what"], "value": "value"}
LAYOUTS = {
    "semicolons": (wide(sep=";", decimal=","), "lux", {}),
    "UTF-16": (wide(sep="\t").encode("utf-16"), "lux", {}),
    "old Mac": (wide(lineterminator="\r"), "lux", {}),
    "no header": (wide(header=False), 3, {"time": 1}),
    "no last newline": (wide().rstrip(), "LUX", {}),
    "a title": ("Trend report\nFrom,2024-03-04 00:00\n\n" + wide(), "lux", {}),
    "units": (wide().replace("\n", "\n,°C,lx\n", 1) + "Total,,29250\n", "lux", {}),
    "a title with a tab": ("Exported\t2024-03-06 09:00\n" + wide(), "lux", {}),
    "a footer": (wide() + "\nGenerated 3/5/2024 by admin\nPage 1 of 1\n", "lux", {}),
    "a report with a key": (REPORT, "Point_1", {"time": ["<>Date", "Time"]}),
    "InfluxDB": (INFLUX, "lux", {"time": "_time", "sensor": "_field", "value": "_value"}),
    "Haystack": (wide([f"{at.isoformat()} Chicago" for at in TIMES]), "lux", {}),
    "joined": (wide(header=True) + wide(), "lux", {}),
    "newest first": (FRAME[::-1].to_csv(), "lux", {}),
    "R": (FRAME.to_csv(index_label=False, quoting=2), "lux", {}),
    "R, with spaces": (FRAME.to_csv(index_label=False, quoting=2, sep=" "), "lux", {}),
    "two columns": (
        FRAME.assign(date=LOCAL.date, time=LOCAL.time).to_csv(),
        "lux",
        {"time": ["date", "time"]},
    ),
    "UTC by heading": (
        wide(TIMES.tz_convert(None)).replace("time", "time (UTC)"),
        "lux",
        {"time": "time (UTC)"},
    ),
    "UTC by setting": (wide(TIMES.tz_convert(None)), "lux", {"timezone": "UTC"}),
    "xlsx": (as_bytes(FRAME.to_excel), "lux", {}),
    "Parquet": (as_bytes(FRAME.to_parquet), "lux", {}),
    "Parquet, with bytes and lists": (
        as_bytes(FRAME.assign(raw=b"\xff", tags=[["a"]] * 40).to_parquet),
        "lux",
        {},
    ),
    "Parquet, zoned": (
        as_bytes(FRAME.set_index(TIMES.rename("at")).to_parquet),
        "lux",
        {"time": "at"},
    ),
    "long": (LONG.to_csv(index=False), "210/lux", BY_ROOM),
    "long, shuffled": (LONG.sample(frac=1, random_state=0).to_csv(), [210, "lux"], BY_ROOM),
    "long xlsx": (as_bytes(LONG.to_excel, index=False), "210/lux", BY_ROOM),
    "long Parquet": (as_bytes(LONG.astype({"what": "category"}).to_parquet), "210/lux", BY_ROOM),
}
