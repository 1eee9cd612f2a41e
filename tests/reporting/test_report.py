from bpm_tasks.demo.experiment import simulate_experiment
from bpm_tasks.demo.habits import prefers_daylight
from tests.browser import browser_page, screenshot
from tests.labs import u12
from tests.shared import needs_shared


def rendered(lab, office):
    """The report's text and its number of figures, once Chromium has drawn it offline."""
    with browser_page() as page:
        page.context.set_offline(True)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto((lab.root / f"reports/{office}.html").as_uri())
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        screenshot(page, f"report-{office}")
        assert page.errors == []
        assert all(url.startswith(("file:", "data:")) for url in asked)
        assert all(width > 300 for width in widths)
        return " ".join(page.text_content("body").split()), len(widths)


def test_it_starts_with_the_answer_and_only_the_models_figures_go_to_mlflow(finished):
    text, figures = rendered(finished, "room")
    room = finished.status()["offices"]["room"]
    answer = text.partition("When is the light on?")[0]
    assert f"version {room['augmented']['version']} of bpm-room" in answer
    assert f"Brier score of {room['augmented']['brier']:.3f}" in answer
    assert f"On {room['scored_events']} events of {room['scored_days']} days" in answer
    assert f"the real lamp for {room['replay']['measured_lit_hours']:.1f}" in answer
    assert figures == 6
    in_mlflow = {file.stem for file in (finished.root / "mlflow").rglob("*.png")}
    assert in_mlflow == {"curves", "errors", "calibration", "ranking"}


@needs_shared
def test_a_real_offices_report_renders(mons):
    text, figures = rendered(mons, "mons")
    assert ("On 64 events" in text, figures) == (True, 6)


def test_a_monitored_office_has_a_report_in_which_names_stay_text(desk):
    desk.drop("<img src=x>.csv", u12(range(2000)))
    desk.run()
    text, figures = rendered(desk, "room")
    assert "<img src=x>.csv" in text
    assert ("no augmented BPM" in text, figures) == (True, 1)


def test_it_follows_a_choice_by_hand_and_shows_how_participants_differ(trained):
    simulate_experiment(prefers_daylight, participants=3).to_csv(
        trained.root / "three.csv", index=False
    )
    trained.append('[offices.design]\nexperiment = "three.csv"\n')
    before = (trained.root / "reports/room.html").stat().st_mtime_ns
    trained.run()
    assert (trained.root / "reports/room.html").stat().st_mtime_ns == before
    trained.bpm("promote", "design", 4)
    text, _ = rendered(trained, "design")
    assert "version 4 of bpm-design" in text
    assert "not been scored" in text
    assert "span the 3 participants" in text


def test_a_replay_that_misses_is_the_headline(trained):
    trained.bpm("promote", "room", "--alpha", 0)
    assert trained.status()["offices"]["room"]["replay"]["misses"]
    text, _ = rendered(trained, "room")
    assert text.startswith("Lighting in room The model gives too few lit hours")
