import numpy as np
import pandas as pd

from tests.labs import simulated_lab


def test_the_warehouses_events_are_the_simulated_offices_true_ones(lab):
    office = simulated_lab(lab.root, days=35, interval_s=5, seed=3)
    office.ingest()
    true = office.office.events
    query = f"SELECT {', '.join(true.columns)} FROM events ORDER BY occurred_at"
    found = pd.DataFrame(office.rows(query), columns=true.columns)
    for column in ("occurred_at", "kind", "occupied", "leave", "light_on"):
        assert found[column].tolist() == true[column].tolist()
    assert np.abs(found["work_area_lux"] - true["work_area_lux"]).max() < 50
    assert (found["outdoor"] == true["outdoor"]).mean() > 0.95
