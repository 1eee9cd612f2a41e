"""Sharing a command's offices among this machine's cores. Under Airflow, its tasks do that."""

from collections.abc import Callable, Sequence
from functools import partial

from bpm_tasks._util.processes import in_processes, process_count
from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.lab.opened import Lab, open_lab

LEAST_OFFICES_EACH = 5


def on_all_cores[Result](
    work: Callable[[Lab, str], Result], lab: Lab, offices: Sequence[str], step: str
) -> list[Result]:
    """Each office's result, in their order."""
    if (count := process_count(len(offices), LEAST_OFFICES_EACH)) == 1:
        return [work(lab, office) for office in offices]
    return in_processes(partial(_in_own_lab, work, lab.folder), offices, count, step)


def _in_own_lab[Result](
    work: Callable[[Lab, str], Result], folder: LabFolder, offices: Sequence[str]
) -> list[Result]:
    """`folder` brings the settings as the command read them, whatever was edited since."""
    with open_lab(folder) as lab:
        return [work(lab, office) for office in offices]
