"""An open lab: its folder, with its warehouse and registry within reach."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import Engine, make_url

from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.lab.output import OutputFolder
from bpm_tasks.lab.postgres.cluster import Cluster, running_cluster
from bpm_tasks.lab.registry_database import follow_the_lab, migrate_registry
from bpm_tasks.lab.settings import LabSettings
from bpm_tasks.lab.warehouse.database import Warehouse, engine_for
from bpm_tasks.lab.warehouse.migrations import migrate

# Each points at a server that takes the place of something in the lab's folder.
SHARED_SERVERS = ("BPM_WAREHOUSE_URL", "MLFLOW_TRACKING_URI", "BPM_OUTPUT_URL")


@dataclass
class Lab:
    folder: LabFolder
    _cleanup: ExitStack = field(repr=False)
    _engines: dict[str, Engine] = field(default_factory=dict, init=False, repr=False)

    @property
    def settings(self) -> LabSettings:
        return self.folder.settings

    def read_settings_again(self) -> None:
        self.folder = LabFolder(self.folder.root)
        if "warehouse" in vars(self):
            self.warehouse.timezone = self.settings.timezone_in_sql

    @cached_property
    def cluster(self) -> Cluster:
        """The private cluster, started at first use and held until the lab is closed."""
        return self._cleanup.enter_context(running_cluster(self.folder.private("postgres")))

    @cached_property
    def warehouse(self) -> Warehouse:
        url = os.environ.get("BPM_WAREHOUSE_URL") or self.cluster.database("warehouse")
        warehouse = Warehouse(url, self.settings.timezone_in_sql)
        self._cleanup.callback(warehouse.close)
        migrate(warehouse)
        return warehouse

    @cached_property
    def own_registry_url(self) -> str:
        """Of MLflow's database in the private cluster, which is brought up to date first."""
        url = self.cluster.database("mlflow", lambda new: migrate_registry(self.cluster.url(new)))
        migrate_registry(url)
        follow_the_lab(url, OutputFolder(self.folder.private("mlflow")))
        return url

    def engine(self, url: str) -> Engine:
        """For a database other than the warehouse. It lasts as long as the lab is open."""
        if url not in self._engines:
            self._engines[url] = engine_for(make_url(url))
            self._cleanup.callback(self._engines[url].dispose)
        return self._engines[url]


@contextmanager
def open_lab(folder: LabFolder | str | os.PathLike[str] | None = None) -> Iterator[Lab]:
    """Open the lab in `folder`, else in `BPM_LAB`, else in the current folder."""
    with ExitStack() as cleanup:
        yield Lab(folder if isinstance(folder, LabFolder) else LabFolder.find(folder), cleanup)
