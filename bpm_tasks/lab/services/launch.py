"""Runs a module as `python -m` does, but starts and ends sooner: `launch MODULE ARGUMENT...`."""

import runpy
import sys

from bpm_tasks._util.garbage import collect_seldom


def python_running(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", __name__, module, *arguments]


if __name__ == "__main__":
    collect_seldom()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
