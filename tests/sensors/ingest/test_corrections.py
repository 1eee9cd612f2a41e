import shutil

from tests.labs import u12


def test_withdrawing_a_file_redoes_its_events_and_scores_and_can_be_undone(trained):
    before, scored = trained.contents(), trained.status()["offices"]["room"]
    file = sorted(trained.inbox.glob("*10000003*"))[3]
    trained.bpm("withdraw", file)
    trained.ingest()
    after = trained.status()
    assert after["offices"]["room"]["scored_events"] < scored["scored_events"]
    assert after["offices"]["room"]["updated"] != scored["updated"]
    assert [row["file"] for row in after["withdrawn"]] == [file.name]
    trained.bpm("withdraw", file.name, "--undo")
    assert trained.contents() == before


def test_a_name_that_held_two_files_must_be_told_by_hash(desk):
    for values in ([1, 2], [5, 6, 7]):
        desk.drop("a.csv", u12(values))
        desk.ingest()
    latest = desk.bpm("withdraw", "a.csv", ok=False).stderr.splitlines()[-1].split()[0]
    desk.bpm("withdraw", latest)
    assert desk.values() == [1, 2]
    assert "No file called" in desk.bpm("withdraw", "b.csv", ok=False).stderr


def test_the_archive_alone_rebuilds_the_warehouse(stopped):
    stopped.bpm("withdraw", sorted(stopped.inbox.iterdir())[5].name)
    before = stopped.contents()
    for folder in ("postgres", "inbox"):
        shutil.rmtree(stopped.root / folder)
    stopped.bpm("rebuild")
    assert stopped.contents() == before
