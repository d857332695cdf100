"""Stops code that writes outside a scratch folder, uses the network or starts a process.

It watches Python's audit events, so it prevents accidents and is no sandbox: native code raises none.
"""

import os
import sys
from typing import Any, Optional

_PROCESS = ("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn")
_NETWORK = ("connect", "bind", "sendto", "sendmsg", "getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")
_FORBIDDEN = {
    **dict.fromkeys(_PROCESS, "start a process"),
    **dict.fromkeys(("os.kill", "os.killpg"), "signal a process"),
    **dict.fromkeys((f"socket.{name}" for name in _NETWORK), "use the network"),
}
# For each path that an event changes: where it is among the event's arguments, and where its dir_fd is.
_WRITES: dict[str, list[tuple[int, Optional[int]]]] = {
    "open": [(0, None)],
    "os.truncate": [(0, None)],
    "os.setxattr": [(0, None)],
    "os.removexattr": [(0, None)],
    "sqlite3.connect": [(0, None)],
    "os.remove": [(0, 1)],
    "os.rmdir": [(0, 1)],
    "os.mkdir": [(0, 2)],
    "os.chmod": [(0, 2)],
    "os.chown": [(0, 3)],
    "os.utime": [(0, 3)],
    "os.symlink": [(1, 2)],
    "os.link": [(0, 2), (1, 3)],
    "os.rename": [(0, 2), (1, 3)],
}
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Stopped(BaseException):
    """Not an Exception, so that the code's own handlers seldom catch it."""


class Guard:
    """Acts within `with guard:`. Afterwards `attempt` says what was stopped, even if the code caught the exception."""

    def __init__(self, scratch: str) -> None:
        self.attempt = ""
        self._scratch = os.path.realpath(scratch)
        self._active = False
        os.environ["TMPDIR"] = scratch
        sys.addaudithook(self._on_event)

    def __enter__(self) -> None:
        self.attempt = ""
        self._active = True

    def __exit__(self, *error: object) -> None:
        self._active = False

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if self._active and (event in _WRITES or event in _FORBIDDEN):
            attempt = _FORBIDDEN.get(event) or self._outside_write(event, args)
            if attempt:
                self.attempt = self.attempt or attempt
                raise Stopped(attempt)

    def _outside_write(self, event: str, args: tuple[Any, ...]) -> str:
        if event == "open" and (isinstance(args[0], int) or not args[2] & _WRITE_FLAGS or args[0] == os.devnull):
            return ""
        if event == "sqlite3.connect" and args[0] in ("", ":memory:"):
            return ""
        for at, folder_at in _WRITES[event]:
            path = f"/proc/self/fd/{args[at]}" if isinstance(args[at], int) else os.fsdecode(args[at])
            folder = args[folder_at] if folder_at is not None else None
            whole = os.path.join(f"/proc/self/fd/{folder}" if isinstance(folder, int) and folder >= 0 else "", path)
            if not os.path.realpath(whole).startswith(self._scratch + os.sep):
                return f"change the file {path!r}"
        return ""
