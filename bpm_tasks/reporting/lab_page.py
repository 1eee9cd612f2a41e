"""A lab's status as HTML."""

from datetime import UTC, datetime

from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.output import output
from bpm_tasks.models.registry.descriptions import of_replay
from bpm_tasks.reporting import headline
from bpm_tasks.reporting.files import describe_files
from bpm_tasks.reporting.findings import describe_findings
from bpm_tasks.reporting.html import render
from bpm_tasks.reporting.lamp import describe_lamp
from bpm_tasks.reporting.status import lab_status


def lab_page(lab: Lab) -> str:
    status = lab_status(lab)
    return render(
        "lab.html",
        status=status,
        to_look_at=list(describe_files(status)),
        name=lab.folder.root.name,
        reports=output(lab.folder, "reports").names(),
        describe_findings=describe_findings,
        describe_lamp=describe_lamp,
        headline=headline,
        describe_replay=of_replay,
        age=_age,
    )


def _age(moment: datetime) -> str:
    hours = (datetime.now(UTC) - moment).total_seconds() / 3600
    return f"{hours / 24:,.0f} days ago" if hours >= 48 else f"{max(hours, 0):.1f} hours ago"
