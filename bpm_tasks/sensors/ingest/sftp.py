"""As much of an SFTP file system as a source needs.

fsspec's own is built on Paramiko, which waits for ever on a server that stops answering, and
cannot read all of what ssh writes in `known_hosts`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from stat import S_ISDIR, S_ISLNK
from typing import Any

import asyncssh
from fsspec.asyn import AsyncFileSystem, sync

TIMEOUT_S = 30
_CHUNK_BYTES = 1 << 20


class SftpFiles(AsyncFileSystem):  # type: ignore[misc]
    protocol = "sftp", "ssh"  # So fsspec passes on FSSPEC_SFTP_PASSWORD and its like.
    cachable = False

    def __init__(self, host: str, port: int = 22, **login: str) -> None:
        super().__init__()
        sync(self.loop, self._connect, host, port, login)

    def close(self) -> None:
        """It also ends any wait in another thread."""
        self.loop.call_soon_threadsafe(self._connection.abort)

    async def _connect(self, host: str, port: int, login: dict[str, str]) -> None:
        try:
            self._connection = await asyncssh.connect(
                host,
                port,
                username=login.get("username", ()),
                password=login.get("password"),
                client_keys=login.get("key_filename", ()),
                config=None,
                connect_timeout=TIMEOUT_S,
            )
        except asyncssh.HostKeyNotVerifiable:
            raise OSError(
                f"the key of {host} is not trusted by ~/.ssh/known_hosts; connect once with ssh"
            ) from None
        except TimeoutError:
            raise _stalled() from None
        with self._answering():
            self._sftp = await self._connection.start_sftp_client()

    async def _info(self, path: str, **_: Any) -> dict[str, Any]:
        with self._answering():
            info = _described(path, await self._sftp.stat(path))
            if info["type"] == "directory":  # By this, a source knows a link that leads back.
                info["ino"] = await self._sftp.realpath(path)
        return info

    async def _ls(self, path: str, **_: Any) -> list[dict[str, Any]]:
        listed = []
        with self._answering() as heard:
            async for entry in self._sftp.scandir(path):
                heard()
                if (name := str(entry.filename)) not in (".", ".."):
                    listed.append(_described(f"{path.rstrip('/')}/{name}", entry.attrs))
        return listed

    async def _cat_file(self, path: str, start: int, end: int, **_: Any) -> bytes:
        chunks: list[Any] = []
        with self._answering() as heard:
            async with self._sftp.open(path, "rb") as file:
                for offset in range(start, end, _CHUNK_BYTES):
                    chunks.append(await file.read(min(_CHUNK_BYTES, end - offset), offset))
                    heard()
        return b"".join(chunks)

    @contextmanager
    def _answering(self) -> Iterator[Callable[[], None]]:
        """Drops the connection if the server is silent for too long. Say when it was `heard`."""
        watchdog = self.loop.call_later(TIMEOUT_S, self._connection.abort)

        def heard() -> None:
            nonlocal watchdog
            watchdog.cancel()
            watchdog = self.loop.call_later(TIMEOUT_S, self._connection.abort)

        try:
            yield heard
        except asyncssh.SFTPNoSuchFile as error:
            raise FileNotFoundError(error.reason) from None
        except asyncssh.SFTPPermissionDenied as error:
            raise PermissionError(error.reason) from None
        except asyncssh.Error, ConnectionError:
            if self.loop.time() >= watchdog.when():
                raise _stalled() from None
            raise
        finally:
            watchdog.cancel()


def _stalled() -> OSError:
    return OSError(f"the server gave no answer for {TIMEOUT_S} s")


def _described(path: str, attributes: asyncssh.SFTPAttrs) -> dict[str, Any]:
    mode = attributes.permissions or 0
    kind = "directory" if S_ISDIR(mode) else "link" if S_ISLNK(mode) else "file"
    return {
        "name": path,
        "type": kind,
        "size": attributes.size,
        "mtime": float(attributes.mtime or 0),
    }
