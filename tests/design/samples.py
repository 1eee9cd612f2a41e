import numpy as np

from bpm_tasks.design.year import Year

STARTS = Year(2017, "UTC").hour_starts
LUX = (1500 * np.sin((STARTS.hour.to_numpy() - 5.5) * np.pi / 12)).clip(0).round(1)


def lines(form, header=""):
    rows = (form.format(t=t, h=t.hour + 0.5, v=v) for t, v in zip(STARTS, LUX, strict=True))
    return header + "\n".join(rows) + "\n"


def epw(lux=LUX * 20, w_m2=LUX / 6):
    rows = (
        f"2017,{t.month},{t.day},{t.hour + 1},0,?,{'0,' * 9}{w},0,0,{v}" + ",0" * 16
        for t, v, w in zip(STARTS, *np.broadcast_arrays(lux, w_m2, LUX)[:2], strict=True)
    )
    return "\n".join(["LOCATION,Simulated,,,,0,30,-91,-6,10", *["COMMENTS"] * 7, *rows, ""])
