import asyncio
import os
import threading

import asyncssh
import pytest

from tests.labs import LONG_AGO, u12
from tests.processes import free_port

PASSWORD = "sftp-password-93ab"


class PasswordServer(asyncssh.SSHServer):
    def password_auth_supported(self):
        return True

    def validate_password(self, username, password):
        return (username, password) == ("lab", PASSWORD)


@pytest.fixture
def sftp():
    """The port, and the server's line for known_hosts."""
    key, port, loop = (
        asyncssh.generate_private_key("ssh-ed25519"),
        free_port(),
        asyncio.new_event_loop(),
    )

    async def listen():
        return await asyncssh.create_server(
            PasswordServer, "127.0.0.1", port, server_host_keys=[key], sftp_factory=True
        )

    server = loop.run_until_complete(listen())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield port, f"[127.0.0.1]:{port} {key.export_public_key().decode()}"
    loop.call_soon_threadsafe(server.close)
    loop.call_soon_threadsafe(loop.stop)


def test_sftp_loads_from_a_known_host_alone_and_never_shows_its_password(desk, sftp, tmp_path):
    port, known_host = sftp
    (tmp_path / "far/october").mkdir(parents=True)
    for number in range(3):
        file = tmp_path / f"far/october/{number}.csv"
        file.write_text(u12(range(number + 2)))
        os.utime(file, (LONG_AGO, LONG_AGO))
    desk.edit("date_order", f'sources = ["sftp://lab@127.0.0.1:{port}{tmp_path}/far"]\ndate_order')
    environment = {**os.environ, "HOME": str(tmp_path), "FSSPEC_SFTP_PASSWORD": PASSWORD}
    environment.pop("SSH_AUTH_SOCK", None)

    refused = desk.bpm("ingest", env=environment, ok=False)
    assert "known_hosts" in refused.stderr
    assert PASSWORD not in refused.stderr + refused.stdout
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/known_hosts").write_text(known_host)
    assert "Loaded 3 files" in desk.bpm("ingest", env=environment).stderr
    assert desk.values() == [0, 1, 2, 3]
    assert "Loading" not in desk.bpm("ingest", env=environment).stderr
    assert desk.status()["source_problems"] == []


def test_a_password_in_a_url_is_refused_and_not_repeated(lab):
    lab.append(f'sources = ["sftp://lab:{PASSWORD}@127.0.0.1/hobo"]')
    said = lab.bpm("ingest", ok=False).stderr
    assert "take the password out" in said
    assert PASSWORD not in said
