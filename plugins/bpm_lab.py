"""The lab's page, in Airflow's navigation and behind its login."""

from typing import TYPE_CHECKING, Any

from airflow.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from fastapi import FastAPI


def build_app() -> FastAPI:
    from airflow.api_fastapi.core_api.security import get_user
    from fastapi import Depends, FastAPI, HTTPException
    from fastapi.responses import HTMLResponse

    from bpm_tasks._util.errors import UserError
    from bpm_tasks.lab.folder import LabFolder
    from bpm_tasks.lab.opened import open_lab
    from bpm_tasks.lab.output import output
    from bpm_tasks.reporting.lab_page import lab_page, problem_page, with_way_back

    # A plugin's app has no login of its own, and its generated docs would escape this one.
    app = FastAPI(dependencies=[Depends(get_user)], openapi_url=None)

    @app.exception_handler(UserError)
    def explain(_: Any, error: UserError) -> HTMLResponse:
        return HTMLResponse(problem_page(str(error)), status_code=503)

    @app.get("/")
    def page() -> HTMLResponse:
        with open_lab() as lab:
            return HTMLResponse(lab_page(lab))

    @app.get("/report/{office}")
    def report(office: str) -> HTMLResponse:
        reports = output(LabFolder.find(), "reports")
        if f"{office}.html" not in reports.names():
            raise HTTPException(404, "This office has no report yet.")
        return HTMLResponse(with_way_back(reports.read(f"{office}.html")))

    return app


class LazyApp:
    """Every task loads the plugins, and none of them needs the web framework."""

    app: FastAPI | None = None

    async def __call__(self, *request: Any) -> None:
        self.app = self.app or build_app()
        await self.app(*request)


class BpmLab(AirflowPlugin):
    name = "bpm_lab"
    fastapi_apps = [{"app": LazyApp(), "url_prefix": "/bpm", "name": "Lab"}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": "Lab",
            "href": "/bpm/",
            "url_route": "lab",
            "destination": "nav",
            "nav_top_level": True,
        }
    ]
