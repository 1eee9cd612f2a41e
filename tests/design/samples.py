import numpy as np

from bpm_tasks.design.year import Year

STARTS = Year(2017, "UTC").hour_starts
LUX = (1500 * np.sin((STARTS.hour.to_numpy() - 5.5) * np.pi / 12)).clip(0).round(1)
# No two days are alike, so a year in the wrong order shows.
SEASONAL_LUX = (LUX * np.linspace(0.5, 1, len(LUX))).round(1)


def lines(form, header="", times=STARTS, lux=LUX):
    """In `form`, t is the time, h the middle of its hour, e its end, n counts, and v is the lux."""
    rows = (
        form.format(t=t, h=t.hour + 0.5, e=t.hour + 1, n=n, v=v)
        for n, (t, v) in enumerate(zip(times.to_pydatetime(), lux.tolist(), strict=True), start=1)
    )
    return header + "\n".join(rows) + "\n"


def epw(lux=LUX * 20, w_m2=LUX / 6, times=STARTS, last_fields=",0" * 16):
    lux, w_m2 = (np.broadcast_to(values, len(times)).tolist() for values in (lux, w_m2))
    rows = (
        f"2017,{t.month},{t.day},{t.hour + 1},0,?,{'0,' * 9}{w},0,0,{v}{last_fields}"
        for t, v, w in zip(times.to_pydatetime(), lux, w_m2, strict=True)
    )
    return "\n".join(["LOCATION,Simulated,,,,0,30,-91,-6,10", *["COMMENTS"] * 7, *rows, ""])
