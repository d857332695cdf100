"""Finds and reads Python files, by the same rules as the `tercet` program."""

import fnmatch
import json
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tercet._errors import InvalidInputError
from tercet._fragments import MESSAGE_BYTES

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MAX_SOURCE_BYTES = 256 << 20  # No server takes more.
_TOOL_FOLDERS = {
    *(".bzr", ".direnv", ".eggs", ".git", ".git-rewrite", ".hg", ".ipynb_checkpoints", ".mypy_cache", ".nox"),
    *(".pants.d", ".pyenv", ".pytest_cache", ".pytype", ".ruff_cache", ".svn", ".tox", ".venv", ".vscode"),
    *("__pypackages__", "_build", "buck-out", "dist", "node_modules", "site-packages", "venv"),
}
# They would point git at another repository than the folder's.
_GIT_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}


@dataclass(frozen=True)
class _Pattern:
    """A line of an ignore file in `folder`, which is absolute and ends in a slash."""

    folder: str
    parts: list[str]
    anchored: bool
    negated: bool
    only_folders: bool

    @staticmethod
    def parse(line: str, folder: str) -> "_Pattern":
        text = line.removeprefix("!").removesuffix("/")
        # fnmatch has no backslash, and negates a set only with "!".
        plain = re.sub(r"\\(.)|\[\^", lambda m: "[!" if m[1] is None else f"[{m[1]}]" if m[1] in "*?[" else m[1], text)
        parts = [part for part in plain.split("/") if part]
        return _Pattern(folder, parts, "/" in text, line.startswith("!"), line.endswith("/"))

    def matches(self, path: str, is_folder: bool) -> bool:
        if not self.parts or (self.only_folders and not is_folder) or not path.startswith(self.folder):
            return False
        if not self.anchored:
            return fnmatch.fnmatchcase(os.path.basename(path), self.parts[0])
        names = path[len(self.folder) :].split("/")
        counts = {0}  # How many of the names the parts so far may have matched.
        for number, part in enumerate(self.parts, 1):
            if part == "**" and counts:  # It matches any names, but at the end at least one.
                counts = set(range(min(counts) + (number == len(self.parts)), len(names) + 1))
            else:
                counts = {n + 1 for n in counts if n < len(names) and fnmatch.fnmatchcase(names[n], part)}
        return len(names) in counts


def _read_patterns(folder: str, name: str) -> list[_Pattern]:
    try:
        data = Path(folder, name).read_bytes()
        lines = data.decode(json.detect_encoding(data), "surrogateescape").splitlines()  # It honours a byte order mark.
    except (OSError, UnicodeError):
        return []
    return [_Pattern.parse(re.sub(r"(?<!\\) +$", "", line), folder) for line in lines if line and line[0] != "#"]


def run_git(folder: str, *arguments: str) -> str | None:
    """Its output, or None if it fails."""
    command = ["git", "-C", folder, "-c", "core.fsmonitor=", *arguments]
    environment = {key: value for key, value in os.environ.items() if key not in _GIT_VARIABLES}
    environment["GIT_ALLOW_PROTOCOL"] = ""  # So that no repository's settings make it fetch.
    try:
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout)


def _ask_git(folder: str) -> set[str] | None:
    """The absolute paths under the folder that git ignores, or None if it gives no answer."""
    output = run_git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    names = (output or "").split("\0")
    return None if output is None or "./" in names else {folder + name.removesuffix("/") for name in names if name}


@dataclass(frozen=True)
class _Rules:
    """What is ignored in one folder. Of each list, the last pattern that matches decides."""

    ignore_files: tuple[_Pattern, ...] = ()
    git_files: tuple[_Pattern, ...] | None = None  # None outside a repository. They count if there is no answer.
    git_answer: set[str] | None = None
    # A "!" pattern can bring back part of what git ignores, and git's answer is too coarse for that.
    reincludes: bool = False

    def enter(self, folder: str, *, is_named: bool = False, is_above: bool = False) -> "_Rules":
        ignore_files = (*self.ignore_files, *_read_patterns(folder, ".ignore"))
        reincludes = self.reincludes or any(one.negated for one in ignore_files)
        is_repository = os.path.exists(folder + ".git")
        git_files = tuple(_read_patterns(folder, ".git/info/exclude")) if is_repository else self.git_files
        if git_files is None:
            return _Rules(ignore_files, reincludes=reincludes)
        answer = None
        if not reincludes and not is_above:
            answer = _ask_git(folder) if is_repository or is_named else self.git_answer
        return _Rules(ignore_files, (*git_files, *_read_patterns(folder, ".gitignore")), answer, reincludes)

    def ignores(self, path: str, is_folder: bool) -> bool:
        if (verdict := _verdict(self.ignore_files, path, is_folder)) is not None:
            return verdict
        if self.git_answer is not None:
            return path in self.git_answer
        return bool(_verdict(self.git_files or (), path, is_folder))


def _verdict(patterns: tuple[_Pattern, ...], path: str, is_folder: bool) -> bool | None:
    return next((not one.negated for one in reversed(patterns) if one.matches(path, is_folder)), None)


def _exclusion(pattern: str) -> _Pattern:
    """A pattern with a slash inside is a path, from the working folder or from the root."""
    text = pattern.removeprefix("!")
    if "/" in text.removesuffix("/") and not text.startswith("**/"):
        here = re.sub(r"[*?[\\]", r"\\\g<0>", os.getcwd())
        text = os.path.normpath(os.path.join(here, text)) + "/" * text.endswith("/")
    return _Pattern.parse("!" * pattern.startswith("!") + text, "/")


@dataclass(frozen=True)
class Found:
    path: str
    root: str  # The path that was named.
    error: OSError | None = None  # Of a folder that cannot be listed.

    def read(self) -> bytes:
        """Its error names the file."""
        try:
            if self.error:
                raise self.error
            with open(self.path, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                content = b"" if size > _MAX_SOURCE_BYTES else file.read(size or _MAX_SOURCE_BYTES + 1)
        except OSError as error:
            raise InvalidInputError(f"cannot read {self.path}: {error.strerror}", "INVALID_ARGUMENT") from error
        if max(size, len(content)) > _MAX_SOURCE_BYTES:
            raise InvalidInputError(f"{self.path} is over the limit of {_MAX_SOURCE_BYTES} bytes", "INVALID_ARGUMENT")
        if content.startswith((b"PK\3\4", b"\x1f\x8b")):
            raise InvalidInputError(f"{self.path} is an archive; unpack it, and give its folder", "INVALID_ARGUMENT")
        return content


class Finder:
    def __init__(self, paths: Paths, exclude: str | Iterable[str], no_ignore: bool, *, for_index: bool) -> None:
        self.roots = [
            os.fsdecode(path) for path in ([paths] if isinstance(paths, str | bytes | os.PathLike) else paths)
        ]
        if not self.roots or "" in self.roots or any("\0" in root for root in self.roots):
            raise InvalidInputError("give one or more paths, none of them empty or with a NUL", "INVALID_ARGUMENT")
        self._excludes = tuple(map(_exclusion, [exclude] if isinstance(exclude, str) else exclude))
        self._no_ignore = no_ignore
        self._suffixes = (".py", ".pyi", ".ipynb", ".rs") if for_index else (".py", ".pyi")

    def __iter__(self) -> Iterator[Found]:
        """Depth first, in order of name. A path that is named is never passed over."""
        for root in self.roots:
            if os.path.isdir(root):
                yield from self._walk(root)
            else:
                yield Found(root, root)

    def nothing_found(self) -> InvalidInputError:
        hint = "" if self._no_ignore else "; no_ignore=True also looks in ignored folders"
        return InvalidInputError(f"found no Python file in {', '.join(self.roots)}{hint}", "INVALID_ARGUMENT")

    def _walk(self, root: str) -> Iterator[Found]:
        top, rules = Path(os.path.abspath(root)), _Rules(reincludes=any(one.negated for one in self._excludes))
        for above in () if self._no_ignore else reversed(top.parents):
            rules = rules.enter(os.path.join(above, ""), is_above=True)
        # Each is a path, and for a folder its absolute path and the rules of its parent.
        stack = [(root, os.path.join(top, ""), rules)]
        while stack:
            path, folder, rules = stack.pop()
            if not folder:
                yield Found(path, root)
                continue
            try:
                entries = {entry.name: entry for entry in os.scandir(path)}
            except OSError as error:
                yield Found(path, root, error)
                continue
            if not self._no_ignore:
                if path != root and entries.keys() & {"pyvenv.cfg", "conda-meta"}:
                    continue
                rules = rules.enter(folder, is_named=path == root)
            for name in sorted(entries, key=os.fsencode, reverse=True):
                entry = entries[name]
                is_folder = entry.is_dir(follow_symlinks=False)
                if (is_folder or self._is_source(entry)) and not self._skips(folder + name, is_folder, rules):
                    stack.append((entry.path, f"{folder}{name}/" if is_folder else "", rules))

    def _is_source(self, entry: os.DirEntry[str]) -> bool:
        """A broken link is one too, so that it is reported."""
        return entry.name.endswith(self._suffixes) and (os.path.isfile(entry) or not os.path.exists(entry))

    def _skips(self, path: str, is_folder: bool, rules: _Rules) -> bool:
        if (excluded := _verdict(self._excludes, path, is_folder)) is not None:
            return excluded
        is_tools = is_folder and os.path.basename(path) in _TOOL_FOLDERS
        # A package may have such a name too, as a subpackage `dist` of distributions does.
        is_tools = is_tools and not any(os.path.exists(f"{path}/__init__.{each}") for each in ("py", "pyi"))
        is_tools = is_tools or (path.endswith("/target") and os.path.exists(f"{path}/CACHEDIR.TAG"))  # Cargo's.
        return not self._no_ignore and (is_tools or rules.ignores(path, is_folder))


def escape_path(path: str) -> str:
    """For protobuf, whose strings are UTF-8. The rule is in tercet/v1/indexing.proto."""
    text = os.fsencode(path).decode("utf-8", "surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: f"\0{ord(byte[0]) & 0xFF:02x}", text)


def unescape_path(text: str) -> str:
    return re.sub("\0([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), text)


def add_file(entries: Any, content: bytes, **names: object) -> None:
    """Adds a file to a request, in as many entries as keep each message small."""
    step = MESSAGE_BYTES // 2
    for at in range(0, len(content) or 1, step):
        entries.add(content=content[at : at + step], continued=at + step < len(content), **({} if at else names))
