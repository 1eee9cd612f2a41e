"""Keeping the alias and the record of decisions in step. Callers hold the promotion lock.

A decision is recorded first and the alias set after, so a kill between the two is mended by the
next run.
"""

from typing import TYPE_CHECKING

import numpy as np

from bpm_tasks.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.registry.location import ALIAS, model_name, registry_key
from bpm_tasks.training.stored import ModelKey, stored_network

if TYPE_CHECKING:
    from mlflow import MlflowClient


def try_version(
    lab: Lab, client: "MlflowClient", office: str, model: ModelKey, number: int
) -> None:
    """Load a version from the registry, and check that it is the model that was scored."""
    import mlflow.pyfunc

    from bpm_tasks.registry.flavour import INPUT_EXAMPLE

    location = client.get_model_version_download_uri(model_name(office), str(number))
    try:
        loaded = mlflow.pyfunc.load_model(location).predict(INPUT_EXAMPLE)["p_light_on"]
    except Exception as error:  # A damaged artifact can fail in any way.
        raise UserError(
            f"Version {number} does not load from the registry, so the alias stays put: {error}"
        ) from error
    if not np.allclose(
        loaded, stored_network(lab.warehouse, model).predict(INPUT_EXAMPLE), atol=1e-5
    ):
        raise UserError(
            f"Version {number} is not the model that was scored, so the alias stays put."
        )


def aliased_version(client: "MlflowClient", office: str) -> int | None:
    number = client.get_registered_model(model_name(office)).aliases.get(ALIAS)
    return None if number is None else int(number)


def last_set_version(lab: Lab, office: str) -> int | None:
    number = lab.warehouse.mark(office, f"alias in {registry_key()}")
    return None if number is None else int(number)


def set_alias(lab: Lab, client: "MlflowClient", office: str, number: int) -> None:
    client.set_registered_model_alias(model_name(office), ALIAS, str(number))
    lab.warehouse.set_mark(office, f"alias in {registry_key()}", str(number))
