import re
from datetime import datetime

from bpm_tasks.demo.office import simulate_office
from bpm_tasks.lab.scaffold import office_table
from bpm_tasks.reporting.lab_page import lab_page, problem_page
from bpm_tasks.reporting.status import office_account
from tests.browser import PHONE, browser_page, screenshot, sticks_out
from tests.labs import u12
from tests.reporting.pages import page, report, words_of

WHAT_IS_MISSING = {
    "unfilled": "The last run failed: empty.csv",
    "bare": "It has neither loggers nor an experiment",
    "waiting": "None of its loggers has any readings yet",
    "still": "None of its loggers reports occupancy",
    "blind": "No logger reports the illuminance on its desk",
}


def test_what_an_office_lacks_comes_first_and_such_offices_head_the_page(trained):
    trained.drop("lux.csv", u12(range(2000), serial="3001"))
    simulate_office(days=3, interval_s=600, first_serial=4001).write_exports(trained.inbox)
    (trained.root / "empty.csv").write_text(
        "participant,sequence,event,work_area,light_on\nA,1,arrival,200,\n"
    )
    trained.append('[offices.bare]\n[offices.unfilled]\nexperiment = "empty.csv"\n')
    for name, serial in (("waiting", "2001"), ("still", "3001"), ("blind", "4002")):
        trained.append(office_table(name, [(serial, "desk")], None))
    shown = trained.bpm("run", ok=False).stdout
    lab = page(trained)
    for name, sentence in WHAT_IS_MISSING.items():
        text = words_of(report(trained, name))
        assert text.startswith(f"Lighting in {name} {sentence}")
        assert not re.search(r"0 on 0|Every check passes|`|\b1 (times|events|days|files)", text)
        assert sentence in words_of(lab.find(id=f"office-{name}"))
        assert re.search(rf"^{name}: .*\n  {sentence}", shown, re.MULTILINE)
    order = [row.a.text for row in lab.select(".offices > tr")]
    assert (order[0], order[-1], len(order)) == ("unfilled", "room", 6)
    assert "by serial = or by files =" in words_of(lab)
    with trained.open() as opened:
        assert trained.accounts() == {name: office_account(opened, name) for name in order}


def test_it_shows_the_last_ingestion_its_zone_and_a_training_while_that_lives(desk):
    assert "Nothing has been ingested yet. Times are in America/Chicago" in words_of(page(desk))
    desk.ingest()
    with desk.open() as lab, lab.warehouse.lock("training", "abc"):
        lab.warehouse.run("activity.record", kind="training", office="room", detail="abc")
        assert "A training for room is under way" in words_of(page(desk))
    assert "under way" not in words_of(page(desk))
    assert re.search("Last ingestion: .*, 0 minutes ago", words_of(page(desk)))


def test_200_offices_and_a_long_name_fit_a_phone_in_the_dark(desk):
    desk.append("".join(f"[offices.room-{number}]\n" for number in range(199)))
    desk.drop(f"{'long' * 60}.csv", "no export")
    desk.ingest()
    with desk.open() as lab, browser_page(color_scheme="dark") as browser:
        browser.set_viewport_size(PHONE)
        browser.set_content(lab_page(lab))
        assert browser.locator(".offices tbody tr:visible").count() == 200
        assert browser.locator("section:visible").count() == 0
        assert not sticks_out(browser)
        paper = browser.evaluate("getComputedStyle(document.body).backgroundColor")
        assert max(map(int, re.findall(r"\d+", paper))) < 60
        screenshot(browser, "lab-200")
        browser.set_content(problem_page("lab.toml: unknown key `<b>`"))
        assert browser.locator("code").text_content() == "<b>"


def test_a_loggers_share_of_hours_with_data_follows_its_files(desk):
    def drop_two_hours(hour):
        desk.drop(f"{hour}.csv", u12(range(120), datetime(2016, 10, 20, hour), step_s=60))
        desk.ingest()

    def share():
        (cell,) = page(desk).select("#office-room td:last-child", limit=1)
        return cell.text

    drop_two_hours(8)
    assert share() == "100%"
    drop_two_hours(14)
    assert share() == "50%"
    desk.bpm("withdraw", "8.csv")
    assert share() == "100%"
