"""Reaching a source by URL. Its credentials are never stored or shown."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import fsspec

Credentials = Mapping[str, Any]
TIMEOUT_S = 30


def connect(url: str, credentials: Credentials) -> tuple[Any, str]:
    """The file system, and the path in it. fsspec adds the credentials in the environment."""
    options: dict[str, Any] = {}
    if urlsplit(url).scheme in ("sftp", "ssh"):
        options = {"host_key_policy": _known_hosts_only(), "timeout": TIMEOUT_S}
    files, path = fsspec.url_to_fs(url, skip_instance_cache=True, **options, **credentials)
    return files, path.rstrip("/") or "/"


def credentials_for(
    url: str, login: str | None, password: str | None, extra: Mapping[str, Any]
) -> Credentials:
    """An Airflow Connection's fields, under the names that the URL's file system knows."""
    if urlsplit(url).scheme in ("sftp", "ssh"):
        named = {"username": login, "password": password, "key_filename": extra.get("key_file")}
    else:
        named = {
            "key": login,
            "secret": password,
            "token": extra.get("aws_session_token"),
            "endpoint_url": extra.get("endpoint_url"),
        }
    return {name: value for name, value in named.items() if value}


def _known_hosts_only() -> Any:
    """fsspec would give the password to any server that answers."""
    import paramiko

    class KnownHostsOnly(paramiko.MissingHostKeyPolicy):
        def missing_host_key(self, client: Any, hostname: str, key: Any) -> None:
            file = Path("~/.ssh/known_hosts").expanduser()
            if not (file.exists() and paramiko.HostKeys(str(file)).check(hostname, key)):
                raise paramiko.SSHException(
                    f"the key of {hostname} is not in ~/.ssh/known_hosts; connect once with ssh"
                )

    return KnownHostsOnly()
