"""New labs: an empty one to fill in, and the demo's."""

from pathlib import Path

from bpm_tasks import progress
from bpm_tasks.errors import UserError
from bpm_tasks.experiment.design import sted_design
from bpm_tasks.lab.folder import OUTPUT_FOLDERS
from bpm_tasks.resources import DATA

DEMO_OFFICE = "simulated-office"
_DEMO_HEADING = """\
# The demo. The office and its loggers are simulated. The experiment is rebuilt from Tables 5
# and 6 of Chokwitthaya et al.; it is not the authors' records.
"""


def make_empty_lab(folder: Path, timezone: str) -> None:
    if (folder / "lab.toml").exists():
        raise UserError(f"{folder} is a lab already. Nothing was changed.")
    settings = (DATA / "lab.toml").read_text().replace("{timezone}", timezone)
    _write(folder, {"ive.csv": sted_design(), "lab.toml": settings})


def make_demo_lab(folder: Path) -> None:
    """The paper's office, simulated. A demo lab that exists is left as it is."""
    if (folder / "lab.toml").exists():
        if (folder / "lab.toml").read_bytes().startswith(_DEMO_HEADING.encode()):
            return
        raise UserError(f"{folder} holds a lab of yours. Give the demo another folder with --lab.")
    if (folder / "ive.csv").exists():
        raise UserError(f"{folder} holds files of yours. Give the demo another folder with --lab.")
    progress.report("Simulating the office")
    from bpm_tasks.simulated.office import simulate_office

    office = simulate_office()
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    office.write_exports(folder / "inbox")
    settings = f'{_DEMO_HEADING}timezone = "{office.timezone}"\nsources = ["inbox"]\n'
    settings += f'date_order = "{office.date_order}"\n'
    settings += "quiet_after_days = 36500  # These loggers stopped in 2016.\n"
    settings += office_table(DEMO_OFFICE, office.loggers, "ive.csv")
    _write(folder, {"ive.csv": (DATA / "paper_experiment.csv").read_text(), "lab.toml": settings})


def office_table(name: str, loggers: list[tuple[str, str]], experiment: str | None) -> str:
    """The table of `lab.toml` for an office with these serials and places."""
    lines = [f"\n[offices.{name}]"]
    lines += [f'experiment = "{experiment}"'] if experiment else []
    rows = [f'  {{ serial = "{serial}", place = "{place}" }},' for serial, place in loggers]
    return "\n".join([*lines, "loggers = [", *rows, "]\n"])


def _write(folder: Path, files: dict[str, str]) -> None:
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    ignored = "".join(f"/{name}/\n" for name in OUTPUT_FOLDERS)
    for name, text in {".gitignore": ignored, **files}.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
