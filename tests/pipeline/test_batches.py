import shutil
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpm_tasks._util.errors import UserError
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.run_options import DEFAULT_OPTIONS, RunOptions
from bpm_tasks.pipeline import cores, stages
from bpm_tasks.pipeline.batches import BATCHES, MOST_IN_A_BATCH, in_batches, try_each
from tests.labs import answer_by_coin_flips, results


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.integers(0, 400), max_size=4))
def test_each_office_is_in_one_batch_of_its_own_group_and_workers_have_several_to_share(sizes):
    groups = [[f"{group} {number}" for number in range(size)] for group, size in enumerate(sizes)]
    batches = in_batches(*groups)
    assert list(chain(*batches)) == list(chain(*groups))
    assert all(len({name.split()[0] for name in batch}) == 1 for batch in batches)
    assert all(len(batch) <= MOST_IN_A_BATCH for batch in batches)
    assert len(batches) >= min(sum(sizes), BATCHES // 2 + 1)


def test_an_office_that_fails_or_kills_its_process_stops_no_other(lab):
    lab.append("".join(f"[offices.{name}]\n" for name in ("killer", "bug", "mistake", "sound")))
    failures = {"killer": SystemExit(), "bug": KeyError(), "mistake": UserError()}
    kept = []

    def work(run):
        if run.office in failures:
            raise failures[run.office]
        return "done"

    with lab.open() as opened:
        batch = opened, list(opened.settings.offices), DEFAULT_OPTIONS, "stage", work, kept.append
        OfficeRun(opened, "sound").state.set_unfinished("stage", 1)  # As by a restart.
        for _ in range(3):  # A task, and its retries.
            with pytest.raises(SystemExit):
                try_each(*batch)
        assert kept[-1].results == {"sound": "done"}
        assert kept[-1].errors.keys() == failures.keys()
        del failures["killer"]
        tally = try_each(*batch)
    assert (sorted(tally.results), tally.errors) == (["killer", "sound"], failures)


def test_each_training_stays_in_this_process_and_others_give_what_it_would(
    trained, monkeypatch, caplog
):
    shutil.copy(trained.root / "ive.csv", trained.root / "kept.csv")
    answer_by_coin_flips(trained, seed=0)
    (trained.root / "ive.csv").rename(trained.root / "other.csv")
    (trained.root / "kept.csv").rename(trained.root / "ive.csv")
    trained.append('[offices.twin]\nexperiment = "ive.csv"\n[offices.bad]\nexperiment = "no.csv"\n')
    trained.append('[offices.a]\nexperiment = "other.csv"\n[offices.b]\nexperiment = "other.csv"\n')
    with trained.open() as opened:
        everyone = list(opened.settings.offices)
        assert stages._first_of_each_training(opened, everyone, DEFAULT_OPTIONS) == ["a"]
        before = results(trained.status())["room"]
        monkeypatch.setattr(cores, "process_count", lambda *_: 2)
        caplog.set_level("INFO")
        options = RunOptions(offices=("room", "twin", "bad"), dry_run=True)
        (failure,) = stages.augment(opened, options)
    assert failure.startswith("bad: The experiment no.csv cannot be read")
    assert f"room: A dry run. On {before[1]} events" in caplog.text
    assert f"Brier score of {before[0]['brier']:.3f}" in caplog.text
