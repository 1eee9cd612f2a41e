"""Where an office's lamp state comes from, as plain data and in words."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bpm_tasks.lab.warehouse.database import Warehouse

_WHY_UNKNOWN = {
    "unclear": "daylight could explain the desk's light as well as the lamp could",
    "no_lamp": "the desk shows no lamp in the weeks around. Either it is hardly used in dim light, "
    "or it hardly reaches the sensor",
    "never_dark": "the desk's sensor is never dark. Check it, or wait for an unlit night",
    "too_seldom": "the desk is read less often than every half hour",
    "failed_check": "the desk's sensor failed a check",
}
# A shorter time, such as the moment between two loggers' starts, is not worth a sentence.
_LEAST_HOURS = 1


def lamp_status(warehouse: "Warehouse", office: str) -> dict[str, Any]:
    hours = dict(warehouse.rows("lamp.hours", office=office))
    compared = hours.get("compared", 0)
    return {
        **{f"{kind}_hours": round(hours.get(kind, 0.0), 2) for kind in ("measured", "inferred")},
        "unknown_hours": {why: round(hours[why], 2) for why in hours if why in _WHY_UNKNOWN},
        "compared_hours": round(float(compared), 2),
        "agreement": round(hours.get("agreeing", 0) / compared, 4) if compared else None,
    }


def describe_lamp(office: Mapping[str, Any]) -> Iterator[str]:
    lamp = office["lamp"]
    if office["inferred_events"] or lamp["inferred_hours"] >= _LEAST_HOURS:
        yield (
            "The lamp's state is inferred from the desk's illuminance, not measured, for "
            f"{lamp['inferred_hours']:,.0f} hours and {office['inferred_events']} of the "
            f"{office['events']} events."
        )
    for why, hours in lamp["unknown_hours"].items():
        if hours >= _LEAST_HOURS:
            yield f"The lamp's state is unknown for {hours:,.0f} hours: {_WHY_UNKNOWN[why]}."
    if lamp["compared_hours"] >= _LEAST_HOURS:
        yield (
            f"The measured lamp agrees with what the desk's illuminance shows for "
            f"{lamp['agreement']:.1%} of the {lamp['compared_hours']:,.0f} hours that have both."
        )
