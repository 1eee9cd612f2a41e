import pytest
from pydantic import ValidationError

from bpm_tasks.method.settings import MethodSettings


@pytest.mark.parametrize(("key", "value"), [("sead", 1), ("ratios", [1.5]), ("ratios", [])])
def test_a_mistake_names_its_key(key, value):
    with pytest.raises(ValidationError, match=key):
        MethodSettings(**{key: value})


def test_the_order_of_ratios_does_not_matter():
    assert MethodSettings(ratios=[1, 0.5, 1]) == MethodSettings(ratios=[0.5, 1])


def test_every_setting_is_described():
    assert all(field.description for field in MethodSettings.model_fields.values())
