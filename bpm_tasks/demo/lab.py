"""The demo's lab."""

from pathlib import Path

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.scaffold import office_table, write_lab

DEMO_OFFICE = "simulated-office"
# Every release's demo begins with this.
_DEMO_MARK = "# The demo. The office and its loggers are simulated."
_DEMO_HEADING = """\
# The demo. The office and its loggers are simulated. So are the answers in ive.csv, which are
# those of the office's occupant.
"""


def make_demo_lab(folder: Path) -> None:
    """The paper's office, simulated. A demo lab that exists is left as it is."""
    if (folder / "lab.toml").exists():
        if (folder / "lab.toml").read_bytes().startswith(_DEMO_MARK.encode()):
            return
        raise UserError(f"{folder} holds a lab of yours. Give the demo another folder with --lab.")
    if (folder / "ive.csv").exists():
        raise UserError(f"{folder} holds files of yours. Give the demo another folder with --lab.")
    progress.report("Simulating the office")
    from bpm_tasks.demo.experiment import simulate_experiment
    from bpm_tasks.demo.office import simulate_office
    from bpm_tasks.demo.person import Person

    office = simulate_office(habits=Person())
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    office.write_exports(folder / "inbox")
    settings = f'{_DEMO_HEADING}timezone = "{office.timezone}"\nsources = ["inbox"]\n'
    settings += f'date_order = "{office.date_order}"\n'
    settings += "quiet_after_days = 36500  # These loggers stopped in 2016.\n"
    settings += office_table(DEMO_OFFICE, office.loggers, "ive.csv")
    write_lab(
        folder, {"ive.csv": simulate_experiment(Person()).to_csv(index=False), "lab.toml": settings}
    )
