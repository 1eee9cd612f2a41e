"""Reaching a source by URL. Its credentials are never stored or shown."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import fsspec
from fsspec.utils import infer_storage_options

Credentials = Mapping[str, Any]


def connect(url: str, credentials: Credentials) -> tuple[Any, str]:
    """The file system, and the path in it. fsspec adds the credentials in the environment."""
    if _is_sftp(url):
        from bpm_tasks.sensors.ingest.sftp import SftpFiles

        parts = infer_storage_options(url)
        address = {key: parts[key] for key in ("host", "port", "username") if key in parts}
        files, path = SftpFiles(**address | dict(credentials)), parts["path"]
    else:
        files, path = fsspec.url_to_fs(url, skip_instance_cache=True, **credentials)
    return files, path.rstrip("/") or "/"


def credentials_for(
    url: str, login: str | None, password: str | None, extra: Mapping[str, Any]
) -> Credentials:
    """An Airflow Connection's fields, under the names that the URL's file system knows."""
    if _is_sftp(url):
        named = {"username": login, "password": password, "key_filename": extra.get("key_file")}
    else:
        named = {
            "key": login,
            "secret": password,
            "token": extra.get("aws_session_token"),
            "endpoint_url": extra.get("endpoint_url"),
        }
    return {name: value for name, value in named.items() if value}


def _is_sftp(url: str) -> bool:
    return urlsplit(url).scheme in ("sftp", "ssh")
