import math
import time
from types import SimpleNamespace

import pytest

from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.models.registry import scoreboard


@pytest.mark.parametrize("is_ours", [True, False], ids=["in its database", "through the client"])
def test_the_latest_score_shows_and_our_own_registry_keeps_one_a_period(lab, monkeypatch, is_ours):
    with lab.open() as opened:
        if not is_ours:
            monkeypatch.setenv("MLFLOW_TRACKING_URI", opened.own_registry_url)
        with mlflow_client(opened) as client:
            run_id = client.create_run("0").info.run_id
            client.log_metric(run_id, "brier", 0.9, step=400)  # As release 0.1.0 did.
            client.log_metric(run_id, "yours", 1)
            start_s = time.time() // scoreboard.PERIOD_S * scoreboard.PERIOD_S
            for hour, brier in ((1, 0.5), (2, math.nan), (3, 0.3), (700, 0.4), (701, 0.2)):
                clock = SimpleNamespace(time=lambda hour=hour: start_s + 3600 * hour)
                monkeypatch.setattr(scoreboard, "time", clock)
                with scoreboard.scoreboard(opened) as board:
                    board.log({run_id: {"brier": brier}})
                shown = client.get_run(run_id).data.metrics
                assert shown == pytest.approx({"brier": brier, "yours": 1}, nan_ok=True)
            history = [each.value for each in client.get_metric_history(run_id, "brier")]
    assert sorted(history) == [0.2, 0.3, 0.9] if is_ours else len(history) == 6
