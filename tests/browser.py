"""Headless Chromium, as installed on this machine."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

HOST_NAME = "lab.test"  # To the browser, another name of 127.0.0.1.
_ONLY_LOOPBACK = f"MAP {HOST_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PHONE = {"width": 310, "height": 740}  # What is left of one beside Airflow's navigation.
NAMES = ("chromium", "chromium-browser", "google-chrome")


def needs(*programs):
    """The path of the first of these programs. Its absence skips a test, but never in CI."""
    for name in programs:
        if path := shutil.which(name) or shutil.which(name, path=".venv/programs/bin:/usr/sbin"):
            return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs[0]} is not installed")


@contextmanager
def browser_page(**options):
    """A page that reaches loopback alone, and collects its console's errors in `page.errors`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=needs(*NAMES),
            # Without a graphics card, Chromium would emulate one.
            args=[f"--host-resolver-rules={_ONLY_LOOPBACK}", "--disable-gpu"],
        )
        page = browser.new_page(viewport={"width": 1400, "height": 1000}, locale="en-US", **options)
        page.set_default_timeout(60_000)
        page.errors = []
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        yield page
        browser.close()


def sticks_out(page):
    """Whether the page as a whole has to be scrolled sideways."""
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def screenshot(page, name):
    """Kept in the folder that SCREENSHOTS names, if any, for a person to look at."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
