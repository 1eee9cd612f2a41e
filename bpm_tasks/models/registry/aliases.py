"""Where MLflow has each office's alias. Nothing here changes the registry."""

from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.tracking import external_uri, mlflow_client
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.models.registry.names import ALIAS, model_name


def aliased_versions(lab: Lab, office: str | None = None) -> dict[str, int]:
    """The version that the alias is on, for each office that has it, or for this one."""
    by_name = _on_a_server(lab, office) if external_uri() else _in_own_database(lab, office)
    names = {each: model_name(each) for each in ([office] if office else lab.settings.offices)}
    return {each: int(by_name[name]) for each, name in names.items() if name in by_name}


def _in_own_database(lab: Lab, office: str | None) -> dict[str, int | str]:
    """Importing MLflow would take most of a lookup's time."""
    if "mlflow" not in lab.cluster.databases():
        return {}
    with lab.engine(lab.cluster.url("mlflow")).begin() as connection:
        return dict(
            Transaction(connection).rows(
                "mlflow.aliased_versions", alias=ALIAS, name=office and model_name(office)
            )
        )


def _on_a_server(lab: Lab, office: str | None) -> dict[str, int | str]:
    found: dict[str, int | str] = {}
    with mlflow_client(lab) as client:
        ours, token = f"name LIKE '{model_name(office or '%')}'", None
        while True:
            page = client.search_registered_models(ours, max_results=1000, page_token=token)
            found |= {each.name: each.aliases[ALIAS] for each in page if ALIAS in each.aliases}
            if not (token := page.token):
                return found
