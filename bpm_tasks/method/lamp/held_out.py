"""For each day, a version of a model that has not seen that day."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bpm_tasks._util.arrays import Codes, Flags, Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.lamp.record import OfficeRecord


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`model` itself judges the days that it never saw.

    Each of the others is judged by a stand-in that was made in the same way without that day.
    """

    model: LampModel
    stand_ins: Sequence[tuple[Codes, LampModel]] = ()

    def assign(self, days: Codes) -> Iterator[tuple[Flags, LampModel]]:
        """Each model, with the places in `days` that are its to judge."""
        unseen = np.ones(len(days), bool)
        for left_out, stand_in in self.stand_ins:
            own = np.isin(days, left_out)
            unseen &= ~own
            if own.any():
                yield own, stand_in
        if unseen.any():
            yield unseen, self.model

    def predict(self, record: OfficeRecord) -> Floats:
        predicted = np.empty(len(record.events))
        contexts = Contexts.from_frame(record.events, self.model.factors)
        for own, model in self.assign(record.event_days):
            # Each model weighs an unknown condition by its own days.
            predicted[own] = replace(contexts.rows(own), factors=model.factors).evaluate(
                model.chance
            )
        return predicted

    def stand_ins_to_bytes(self) -> bytes:
        """They hold dates on which someone was in, so they never go to the registry."""
        buffer = io.BytesIO()
        arrays = [
            array
            for days, model in self.stand_ins
            for array in (days, np.frombuffer(model.to_bytes(), np.uint8))
        ]
        np.savez(buffer, *arrays, allow_pickle=False)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, model: bytes, stand_ins: bytes) -> Self:
        with np.load(io.BytesIO(stand_ins), allow_pickle=False) as saved:
            arrays = [saved[name] for name in saved.files]
        models = (LampModel.from_bytes(array.tobytes()) for array in arrays[1::2])
        return cls(LampModel.from_bytes(model), list(zip(arrays[::2], models, strict=True)))
