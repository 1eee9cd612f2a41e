"""The demo's lab."""

from pathlib import Path

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.resources import DATA
from bpm_tasks.lab.scaffold import office_table, write_lab

DEMO_OFFICE = "simulated-office"
_DEMO_HEADING = """\
# The demo. The office and its loggers are simulated. The experiment is rebuilt from Tables 5
# and 6 of Chokwitthaya et al.; it is not the authors' records.
"""


def make_demo_lab(folder: Path) -> None:
    """The paper's office, simulated. A demo lab that exists is left as it is."""
    if (folder / "lab.toml").exists():
        if (folder / "lab.toml").read_bytes().startswith(_DEMO_HEADING.encode()):
            return
        raise UserError(f"{folder} holds a lab of yours. Give the demo another folder with --lab.")
    if (folder / "ive.csv").exists():
        raise UserError(f"{folder} holds files of yours. Give the demo another folder with --lab.")
    progress.report("Simulating the office")
    from bpm_tasks.demo.office import simulate_office

    office = simulate_office()
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    office.write_exports(folder / "inbox")
    settings = f'{_DEMO_HEADING}timezone = "{office.timezone}"\nsources = ["inbox"]\n'
    settings += f'date_order = "{office.date_order}"\n'
    settings += "quiet_after_days = 36500  # These loggers stopped in 2016.\n"
    settings += office_table(DEMO_OFFICE, office.loggers, "ive.csv")
    write_lab(
        folder, {"ive.csv": (DATA / "paper_experiment.csv").read_text(), "lab.toml": settings}
    )
