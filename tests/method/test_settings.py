import pytest
from pydantic import ValidationError

from bpm_tasks.method.settings import RENAMED_KEYS, MethodSettings


@pytest.mark.parametrize(("key", "value"), [("sead", 1), ("ratios", [1.5]), ("ratios", [])])
def test_a_mistake_names_its_key(key, value):
    with pytest.raises(ValidationError, match=key):
        MethodSettings(**{key: value})


def test_the_order_of_ratios_does_not_matter():
    assert MethodSettings(ratios=[1, 0.5, 1]) == MethodSettings(ratios=[0.5, 1])


def test_a_renamed_key_still_opens_and_trains_nothing_again(monkeypatch):
    stored = MethodSettings(seed=7).model_dump()
    stored["random_seed"] = stored.pop("seed")
    monkeypatch.setitem(RENAMED_KEYS, "random_seed", "seed")
    opened = MethodSettings.model_validate(stored)
    assert (opened.seed, opened.under_first_names()) == (7, stored)


def test_every_setting_is_described():
    assert all(field.description for field in MethodSettings.model_fields.values())
