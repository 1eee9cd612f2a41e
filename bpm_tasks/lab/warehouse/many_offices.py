"""Reading many offices with the queries that were written for one."""

import re
from collections import defaultdict, namedtuple
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import text

from bpm_tasks.lab.warehouse.database import Row, Transaction, query_text

_OFFICE = re.compile(r":office\b")


@dataclass(frozen=True)
class ManyOffices(Transaction):
    """The first time that a query is asked about an `:office`, it is answered for all `offices`.

    PostgreSQL then plans it once, which takes longer than running it. Answers are kept, so this is
    for a transaction that only reads, and from one snapshot.
    """

    offices: Sequence[str]
    _answers: dict[object, Mapping[str | None, list[Row]]] = field(default_factory=dict)

    def rows(self, query: str, /, **values: Any) -> list[Row]:
        office = values.pop("office", None)
        if (key := (query, *values.items())) not in self._answers:
            self._answers[key] = (
                self._of_each(query, values) if office else {None: super().rows(query, **values)}
            )
        return self._answers[key][office]

    def row(self, query: str, /, **values: Any) -> Row | None:
        return next(iter(self.rows(query, **values)), None)

    def _of_each(self, query: str, values: dict[str, Any]) -> Mapping[str | None, list[Row]]:
        of_one = _OFFICE.sub("asked.name", query_text(query).strip().removesuffix(";"))
        statement = query_text("status.of_each_office").replace("{query}", of_one)
        found = self.connection.execute(text(statement), {**values, "offices": list(self.offices)})
        row_of = namedtuple("row_of", list(found.keys())[1:])  # type: ignore[misc]
        rows: dict[str | None, list[Row]] = defaultdict(list)
        for office, *cells in found:
            rows[office].append(row_of(*cells))
        return rows
