"""Watching for things that happen in other processes."""

import socket
import time
from contextlib import suppress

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


def live_commands(processes):
    """The command of each process that has not ended meanwhile."""
    commands = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            commands[process] = " ".join(process.cmdline())
    return commands


def running_as(word, processes):
    return [process for process, command in live_commands(processes).items() if word in command]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listening(processes):
    """The addresses on which these processes accept connections."""
    if psutil.LINUX:  # Each look reads the kernel's whole table. A Mac shows it to root alone.
        ids = {process.pid for process in processes}
        sockets = [each for each in psutil.net_connections("tcp") if each.pid in ids]
    else:
        sockets = []
        for process in processes:
            with suppress(psutil.Error):
                sockets += process.net_connections("tcp")
    return {each.laddr for each in sockets if each.status == "LISTEN"}
