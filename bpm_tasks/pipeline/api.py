"""The Python API, over which the commands are written. Each method imports its work when called."""

# Notebooks inspect these signatures, some of whose types are imported only for the type checker.
from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from bpm_tasks._util.errors import PartlyFailed, UserError
from bpm_tasks.lab import opened
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.run_options import RunOptions
from bpm_tasks.pipeline import arguments, stages
from bpm_tasks.pipeline.arguments import FilePath, Moment

if TYPE_CHECKING:
    import pandas as pd

    from bpm_tasks.design.simulate import SimulatedZone
    from bpm_tasks.design.study import Outcome
    from bpm_tasks.reporting.account import LabAccount, LabFiles, OfficeAccount
    from bpm_tasks.sensors.frames import Period


def open_lab(lab: FilePath | None = None) -> OpenLab:
    """Open the lab in this folder, else in `BPM_LAB`, else in the current folder."""
    return OpenLab(lab)


class OpenLab:
    """A lab. Its PostgreSQL runs from first use until `close`, or the end of a `with` block.

    A mistake of the caller's raises `UserError`, whose message names the cause and the remedy.
    """

    def __init__(self, folder: FilePath | None) -> None:
        self._cleanup, self._is_closed = ExitStack(), False
        self._opened = self._cleanup.enter_context(opened.open_lab(folder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._is_closed = True
        self._cleanup.__exit__(*failure)

    def close(self) -> None:
        self.__exit__(None, None, None)

    @property
    def folder(self) -> Path:
        return self._opened.folder.root

    @property
    def offices(self) -> list[str]:
        return list(self._lab().settings.offices)

    # Doing the work. If some sources or offices fail, the rest are done before `PartlyFailed`.

    def ingest(self) -> None:
        """Load what is new in the sources, and find its events."""
        _raise_any(stages.ingest(self._lab())[1])

    def run(
        self,
        offices: str | Iterable[str] | None = None,
        *,
        since: Moment | None = None,
        until: Moment | None = None,
        move_alias: bool = False,
        ratios: Iterable[float] | None = None,
        retrain: bool = False,
        dry_run: bool = False,
    ) -> dict[str, str]:
        """Ingest, train and calibrate where needed, score, promote and report.

        `since` and `until` are the first and last day of a window to score, which decides the
        alias only with `move_alias`. `ratios` are tried in place of lab.toml's. `dry_run` leaves
        the registry alone. For such reruns, it returns what each office's rerun found.
        """
        options = RunOptions(
            offices=arguments.names(offices),
            since=arguments.day("since", since),
            until=arguments.day("until", until),
            ratios=arguments.ratios(ratios),
            retrain=datetime.now().isoformat() if retrain else None,
            dry_run=dry_run,
            move_alias=move_alias,
        )
        chosen = stages.chosen_offices(lab := self._lab(), options)
        _raise_any(stages.ingest(lab)[1] + stages.augment(lab, options))
        latest = [] if options.is_full_run else lab.warehouse.rows("activity.latest")
        return {
            row.office: row.detail for row in latest if row.kind == "rerun" and row.office in chosen
        }

    def withdraw(self, file: FilePath, *, undo: bool = False) -> None:
        """Take a wrong file's readings out, by its name or hash, and redo what came from them."""
        _raise_any(stages.withdraw(self._lab(), os.fspath(file), undo=undo))

    def rebuild(self) -> None:
        """Rebuild the readings and events from the archive."""
        _raise_any(stages.rebuild(self._lab())[1])

    # Deciding on the alias by hand. Each returns the office's account afterwards.

    def promote(
        self,
        office: str,
        version: int | None = None,
        *,
        alpha: float | None = None,
        pin: bool = False,
    ) -> OfficeAccount:
        """Give the alias to a version, or to a ratio. Unless pinned, new events can overrule it."""
        from bpm_tasks.models.lookup import chosen_model
        from bpm_tasks.models.promotion.manual import choose

        if (version is None) == (alpha is None):
            raise UserError("Name either a version or `alpha=`.")
        run = self._office(office)
        choose(run, chosen_model(run, alpha) if version is None else int(version), pin=pin)
        return self._reported(run)

    def pin(self, office: str, pinned: bool = True) -> OfficeAccount:
        """Keep the augmented BPM whatever the office does, or with False let its events decide."""
        from bpm_tasks.models.promotion.manual import set_pinned

        set_pinned(run := self._office(office), pinned)
        return self._reported(run)

    def rollback(self, office: str) -> OfficeAccount:
        """Return the alias to its previous holder, and pin it."""
        from bpm_tasks.models.promotion.manual import roll_back

        roll_back(run := self._office(office))
        return self._reported(run)

    # Reading. None of these changes the registry.

    def status(self) -> LabAccount:
        """Every office's account, and the files that need attention."""
        from bpm_tasks.reporting.status import lab_account

        return lab_account(self._lab())

    def account(self, office: str) -> OfficeAccount:
        """An office's augmented BPM, its scores and events, and what needs attention."""
        from bpm_tasks.reporting.status import office_account

        return office_account(self._lab(), office)

    def files(self) -> LabFiles:
        """The files, sources and loggers that need attention."""
        from bpm_tasks.reporting.status import lab_files

        return lab_files(self._lab())

    def readings(
        self,
        office: str,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        place: str | None = None,
        quantity: str | None = None,
    ) -> pd.DataFrame:
        """`place`, `quantity`, `serial`, `observed_at` and `value`, by channel and then by time.

        A day as `until` is included whole, and a time is not included. Times are in the lab's zone.
        """
        from bpm_tasks.sensors import frames

        lab = self._office(office).lab
        return frames.readings(lab, office, self._period(since, until), place, quantity)

    def events(
        self, office: str, since: Moment | None = None, until: Moment | None = None
    ) -> pd.DataFrame:
        """The entries and exits, with the columns of the view `events`, and `scored`."""
        from bpm_tasks.sensors import frames

        return frames.events(self._office(office).lab, office, self._period(since, until))

    def scores(self, office: str) -> pd.DataFrame:
        """Each measure of error, for each ratio, the augmented BPM and each baseline."""
        from bpm_tasks.reporting import tables

        return tables.scores(self.account(office))

    def curves(self, office: str, lux: Sequence[float] | None = None) -> pd.DataFrame:
        """The chance of light on against daylight, for each model and each kind of event."""
        from bpm_tasks.models.promotion.alias import current_holder
        from bpm_tasks.reporting import tables

        run, at = self._office(office), tables.CURVE_LUX if lux is None else lux
        if not (len(at) and all(0 <= each < math.inf for each in at)):
            raise UserError("`lux=` must list one or more illuminances, each 0 or more.")
        return tables.curves(run, current_holder(run), at, with_ratios=True)

    def learning_curve(self, office: str) -> pd.DataFrame:
        """The network's error against its number of training rows. It takes some seconds."""
        from bpm_tasks.models.training import learning_curve

        return learning_curve(self._lab(), office)

    def predict(
        self,
        office: str,
        contexts: pd.DataFrame | Mapping[str, Any] | FilePath,
        *,
        alpha: float | None = None,
        factors: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """The contexts with `p_light_on`, by the augmented BPM or the updated BPM of ratio `alpha`.

        They are a DataFrame, its columns, one context, or a CSV or xlsx file. `occupied`, `leave`
        and `work_area_lux` are needed. Any other factor that is missing is averaged over. `factors`
        gives some of the office's own factors one level for all rows.
        """
        from bpm_tasks.models import lookup

        if isinstance(contexts, str | os.PathLike):
            contexts = arguments.existing_file(contexts)
        return lookup.with_predictions(self._office(office), contexts, alpha, factors or {})

    def simulate(
        self,
        office: str,
        daylight: FilePath,
        watts: float,
        *,
        out: FilePath | None = None,
        seed: int = 0,
        years: int = 200,
        daylight_factor: str | None = None,
        sensor: str | int | None = None,
        presence: str | None = None,
        calendar_year: int | None = None,
        zone: str | None = None,
        alpha: float | None = None,
    ) -> SimulatedZone:
        """Years of one zone's lighting, as `bpm simulate`. `.summary` has the figures."""
        from bpm_tasks.design.daylight import read_daylight
        from bpm_tasks.design.outputs import write_files
        from bpm_tasks.design.simulate import simulate
        from bpm_tasks.design.zone import Zone

        factor, choice = (None if each is None else str(each) for each in (daylight_factor, sensor))
        lit_by = read_daylight(arguments.existing_file(daylight), factor, choice)
        design = Zone(lit_by, watts, presence, energyplus_zone=zone)
        simulated = simulate(
            self._lab(),
            office,
            design,
            alpha=alpha,
            calendar_year=calendar_year,
            years=years,
            seed=seed,
        )
        if out is not None:
            write_files(Path(out), simulated.files)
        return simulated

    def study(
        self, file: FilePath, *, out: FilePath | None = None, seed: int = 0, years: int = 200
    ) -> Outcome:
        """Compare a design's options. `.results` has the figures, and `out` gets the files."""
        from bpm_tasks.design.outputs import study_files, write_files
        from bpm_tasks.design.study import prepare
        from bpm_tasks.design.study_file import read_study
        from bpm_tasks.reporting.study_report import study_report

        plan = read_study(arguments.existing_file(file))
        outcome = prepare(self._lab(), plan, years=years, seed=seed).run()
        if out is not None:
            report = study_report(outcome, f"{', '.join(plan.offices)} ({Path(file).name})", seed)
            write_files(Path(out), study_files(outcome) | {"report.html": report})
        return outcome

    def export(self, office: str, out: FilePath) -> list[Path]:
        """Write the office's tables as CSV and its figures as SVG. Returns the files."""
        from bpm_tasks.reporting.export import export

        return export(self._office(office), Path(out))

    def _lab(self) -> opened.Lab:
        """A notebook keeps a lab open while its user edits lab.toml."""
        if self._is_closed:
            raise UserError("This lab has been closed. Call `open_lab` again.")
        self._opened.read_settings_again()
        return self._opened

    def _office(self, office: str) -> OfficeRun:
        return OfficeRun(self._lab(), office)

    def _period(self, since: Moment | None, until: Moment | None) -> Period:
        from bpm_tasks.sensors.frames import Period

        ends = arguments.moment("since", since), arguments.moment("until", until)
        return Period.of(*ends, self._opened.settings.zone)

    def _reported(self, run: OfficeRun) -> OfficeAccount:
        stages.report(run)
        return self.account(run.office)


def _raise_any(failures: list[str]) -> None:
    if failures:
        raise PartlyFailed("\n".join(failures))
