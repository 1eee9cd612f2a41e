"""Watching for things that happen in other processes."""

import time

import psutil


def eventually(condition, timeout_s=30, every_s=0.1):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {timeout_s} s"
        time.sleep(every_s)
    return result


def processes_of(folder):
    """The live processes that name `folder` in their command, directory or BPM_LAB."""
    found = []
    for process in psutil.process_iter(["cmdline", "cwd", "environ", "status"]):
        facts = process.info
        words = [*(facts["cmdline"] or []), facts["cwd"], (facts["environ"] or {}).get("BPM_LAB")]
        mentioned = any(f"{folder}/" in f"{word}/" for word in words)
        if mentioned and facts["status"] != psutil.STATUS_ZOMBIE:
            found.append(process)
    return found
