"""Finds and names the git repositories that hold files, as the `tercet` program does. See docs/indexing.md."""

import os
import re

from tercet._files import run_git

_MAX_CLONES = 8
# SCHEME://USER@HOST:PORT/PATH or USER@HOST:PATH
_REMOTE = re.compile(r"(?:[^:/]*://(?:[^/]*@)?([^:/?#]*)[^/?#]*|(?:[^/]*@)?([^:/]*):)[:/]*([^?#]*)")


def _git_line(folder: str, *arguments: str) -> str:
    return (run_git(folder, *arguments) or "").partition("\n")[0]


def _repository_name(folder: str) -> str:
    for _ in range(_MAX_CLONES):  # A clone of a folder on this machine has that folder's name.
        url = _git_line(folder, "config", "--get", "remote.origin.url").removeprefix("file://")
        if remote := _REMOTE.match(url):
            name = f"{remote[1] or remote[2] or ''}/{remote[3]}".rstrip("/").removesuffix(".git")
            return os.fsencode(name)[:1000].lower().decode(errors="replace")
        source = os.path.join(folder, url)
        if not url or not any(os.path.exists(os.path.join(source, name)) for name in (".git", "HEAD")):
            break
        folder = source
    commit = _git_line(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return commit and f"commit-{commit[:12]}"


class CheckoutFinder:
    def __init__(self) -> None:
        self.repositories: dict[str, str] = {}  # By top folder, in the order found.
        self._tops: dict[str, str | None] = {"/": None}

    def top_of(self, path: str) -> str | None:
        """The innermost checkout that is the absolute path, or holds it."""
        if path not in self._tops:
            is_top = os.path.exists(f"{path}/.git")
            if is_top:
                self.repositories[path] = _repository_name(path)
            self._tops[path] = path if is_top else self.top_of(os.path.dirname(path))
        return self._tops[path]
