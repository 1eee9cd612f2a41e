"""Withdrawing a wrong file, and taking it back."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from bpm_tasks._util.buffers import size_of
from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.sensors.ingest.archive import Archive, Entry, LostCopyError
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.outcome import Outcome
from bpm_tasks.sensors.ingest.reread import load_archived
from bpm_tasks.sensors.ingest.store import remove, store

SHORTEST_HASH = 8


def set_withdrawn(lab: Lab, wanted: str, withdrawn: bool) -> str:
    """Withdraw the file with this name or hash, or take it back. Returns its name.

    The mark is on the content, in the archive. It holds while the file stays in its source, and
    through a rebuild, and a corrected file of the same name loads as usual.
    """
    with lab.warehouse.lock("ingest"):
        exports = lab.warehouse.rows("ingest.exports", hashes=None)
        named = [row for row in exports if _is(row.sha256, row.paths, wanted)]
        exact = [row for row in named if wanted in row.paths] or named
        matches = [row for row in exact if (row.state == "withdrawn") != withdrawn] or exact[:1]
        if not matches:
            raise UserError(f"No file called {wanted} has been ingested.")
        if len(matches) > 1:
            listed = "".join(
                f"\n  {row.sha256[:12]}  {row.paths[0]}, read {row.read_at:%Y-%m-%d %H:%M:%S}"
                for row in sorted(matches, key=lambda row: row.read_at)
            )
            raise UserError(f"{wanted} could be any of these. Name one by its hash:{listed}")
        (row,), archive = matches, Archive(lab.folder)
        for holder in (each for each in exports if each.sha256 == row.replaced_by):
            raise UserError(f"Its rows are all in {holder.paths[0]}. Withdraw that first.")
        try:
            with archive.content(row.sha256) as content:
                entry = Entry(row.sha256, size_of(content), tuple(row.paths), withdrawn)
        except LostCopyError:
            if not withdrawn:
                raise UserError(
                    f"The archive has lost {row.paths[0]}. Put it in a source."
                ) from None
            _withdraw_lost(lab, Entry(row.sha256, 0, tuple(row.paths), withdrawn))
        else:
            # Marked first, so that after a kill the next run finishes this.
            lab.warehouse.run("ingest.outdate", sha256=entry.sha256)
            archive.describe(entry)
            load_archived(lab, [entry.sha256], LoadCounts())
    return str(row.paths[0])


def _withdraw_lost(lab: Lab, entry: Entry) -> None:
    with suppress(LostCopyError):
        archive = Archive(lab.folder)
        archive.describe(replace(archive.entry(entry.sha256), withdrawn=True))
    with lab.warehouse.transaction() as transaction:
        remove(transaction, entry.sha256)
        store(transaction, Outcome(entry, "withdrawn"))
        transaction.run(
            "archive.add_lost", sha256=entry.sha256, file=entry.paths[0], problem="damaged"
        )


def _is(sha256: str, paths: list[str], wanted: str) -> bool:
    if len(wanted) >= SHORTEST_HASH and sha256.startswith(wanted):
        return True
    return any(
        PurePosixPath(path).name == wanted or f"/{wanted}".endswith(f"/{path}") for path in paths
    )
