"""A package's API."""

import functools
import itertools
import os
import tomllib
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from google.protobuf.message import Message

from tercet._errors import InvalidInputError
from tercet._exchange import Plan, call, locally
from tercet._files import Finder, Found, Paths, add_file, escape_path, unescape_path
from tercet.v1 import packages_pb2 as pb

_SourceFolders = Callable[[Path], set[Path]]
_SOURCE_SETTINGS = [
    ("maturin", "python-source"),
    ("setuptools", "package-dir", ""),
    ("setuptools", "packages", "find", "where"),
    ("poetry", "packages"),
    ("pdm", "build", "package-dir"),
    ("uv", "build-backend", "module-root"),
    ("hatch", "build", "targets", "wheel", "sources"),
]


def _has(folder: Path, *names: str) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _is_package(folder: Path) -> bool:
    return _has(folder, "__init__.py", "__init__.pyi")


def _source_folders(project: Path) -> set[Path]:
    """The folders that its pyproject.toml has its build put on sys.path."""
    try:
        tool = tomllib.loads((project / "pyproject.toml").read_text("utf-8-sig")).get("tool")
    except (OSError, ValueError):
        return set()
    folders = set()
    for keys in _SOURCE_SETTINGS:
        setting = functools.reduce(lambda at, key: at.get(key) if isinstance(at, dict) else None, keys, tool)
        for item in setting if isinstance(setting, list) else [setting]:
            if isinstance(name := item.get("from") if isinstance(item, dict) else item, str):
                folders.add(Path(os.path.normpath(project / name)))
    return folders


def _is_source_folder(folder: Path, source_folders: _SourceFolders) -> bool:
    return folder.name == "src" or any(folder in source_folders(above) for above in folder.parents)


def _is_import_root(folder: Path, source_folders: _SourceFolders) -> bool:
    """Whether it looks like a folder that is put on sys.path."""
    if folder == folder.parent or _is_package(folder):
        return folder == folder.parent
    return _has(folder, "pyproject.toml", "setup.py", ".git") or _is_source_folder(folder, source_folders)


def _import_root(folder: Path, named: Path, source_folders: _SourceFolders) -> Path:
    """Of a file in `folder`, found under `named`. Folders with no __init__ below it are namespace packages."""
    while folder != named and not _is_import_root(folder, source_folders):
        folder = folder.parent
    while not _is_import_root(folder, source_folders) and (
        _is_package(folder) or _is_package(folder.parent) or _is_source_folder(folder.parent, source_folders)
    ):
        folder = folder.parent
    return folder


def _native_modules(folder: Path, package: Path) -> list[str]:
    names = (file.name for file in folder.glob("[!.]*") if file.suffix in (".so", ".pyd", ".pyx"))
    return [escape_path(".".join([*package.parts, name.partition(".")[0]])) for name in names]


def _read_files(finder: Finder, request: Any, errors: list[str]) -> None:
    import_root = functools.cache(functools.partial(_import_root, source_folders=functools.cache(_source_folders)))

    def names(found: Found) -> tuple[Path, Path]:
        file = Path(os.path.abspath(found.path))
        named = file.parent if found.path == found.root else Path(os.path.abspath(found.root))
        return file, file.relative_to(import_root(file.parent, named))

    seen, folders = set(), set()
    for found in finder:
        try:
            content = found.read()
        except InvalidInputError as error:
            errors.append(str(error))
            continue
        if (key := names(found)) not in seen:
            seen.add(key)
            if key[0].parent not in folders:
                folders.add(key[0].parent)
                request.native_modules.extend(_native_modules(key[0].parent, key[1].parent))
            add_file(request.files, content, path=escape_path(found.path), import_path=escape_path(str(key[1])))


def _as_dict(message: Any) -> dict[str, Any]:
    """Its fields that are set. An enum's value is a word, such as "type_alias"."""

    def plain(field: Any, value: Any) -> Any:
        if field.enum_type:
            return field.enum_type.values_by_number[value].name.partition("_KIND_")[2].lower()
        if isinstance(value, Message):
            return _as_dict(value)
        return value if isinstance(value, str | int) else [plain(field, one) for one in value]

    return {field.name: plain(field, value) for field, value in message.ListFields()}


def label(message: Any, field: str) -> str:
    """An enum's value as a word, such as "third_party"."""
    values = message.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number
    return str(values[getattr(message, field)].name[len(values[0].name) - len("UNSPECIFIED") :].lower())


def _members(module: Any, index: int) -> tuple[str, list[str]]:
    """A class's dotted name, and the names in it."""
    owner = module.definitions[index].definition
    scope = f"{owner.scope}.{owner.name}".lstrip(".")
    following = (module.definitions[i].definition for i in range(index + 1, len(module.definitions)))
    inside = itertools.takewhile(lambda one: len(one.scope) >= len(scope), following)
    return unescape_path(f"{module.name}.{scope}"), [one.name for one in inside if one.scope == scope]


def _definition(modules: Any, module: Any, index: int) -> dict[str, Any]:
    linked = module.definitions[index]
    definition = _as_dict(linked.definition) | {"public": linked.is_public}
    if linked.target:
        definition |= {"value": unescape_path(linked.definition.value), "target": unescape_path(linked.target)}
    owners = dict.fromkeys(_members(module, index)[1] if linked.ancestors else [], "")
    for ancestor in linked.ancestors:
        owner, names = _members(modules[ancestor.module], ancestor.definition)
        owners |= {name: owner for name in names if name not in owners}
    inherited = [{"name": name, "from": owner} for name, owner in owners.items() if owner]
    return definition | ({"inherited": inherited} if inherited else {})


def imports_of(module: Any) -> list[dict[str, Any]]:
    return [
        {
            "module": unescape_path(on.module),
            "line": on.line,
            "internal": on.is_internal,
            "type_checking": on.type_checking,
            "deferred": on.deferred,
            "origin": label(on, "origin"),
        }
        for on in module.dependencies
    ]


def _module(module: Any, response: Any) -> dict[str, Any]:
    out: dict[str, Any] = {"module": unescape_path(module.name), "public": module.is_public}
    out |= {key: unescape_path(path) for key in ("path", "stub_path") if (path := getattr(module, key))}
    out["errors"] = [
        ({"cell": error.cell} if error.cell else {})
        | {"line": error.line, "column": error.column, "message": error.message}
        for file in module.files
        for error in response.files[file].syntax_errors
    ]
    if module.HasField("docstring"):
        out["docstring"] = module.docstring
    if module.HasField("exports"):
        out["all"] = list(module.exports.names)
    if module.exports.unknown_parts:
        out["all_unknown"] = list(module.exports.unknown_parts)
    out["definitions"] = [_definition(response.modules, module, i) for i in range(len(module.definitions))]
    return out | {"imports": imports_of(module)}


def analyze(finder: Finder, request: Any) -> Plan[Any]:
    """Adds the files to the request, and gives the response. A file that cannot be read gives a warning."""
    errors: list[str] = []
    yield from locally(lambda: _read_files(finder, request, errors))
    response = yield from call(request)
    errors += [unescape_path(file.error.message) for file in response.files if file.HasField("error")]
    if not response.modules:
        raise InvalidInputError(errors[0], "INVALID_ARGUMENT") if errors else finder.nothing_found()
    for message in errors:
        warnings.warn(message, stacklevel=1)
    return response


def api(
    path: Paths,
    *,
    python_version: str = "",
    fold_constants: bool = False,
    exclude: str | Iterable[str] = (),
    no_ignore: bool = False,
    require_gpu: bool = False,
) -> Plan[list[dict[str, Any]]]:
    """The linked API of the modules under a path or several: a dict for each, as `tercet api --json` prints it.

    Nothing is imported. A syntax error is part of the result. A file that cannot be read gives a warning.
    """
    finder = Finder(path, exclude, no_ignore, for_index=False)
    request = pb.AnalyzePackageRequest(
        python_version=python_version, fold_constants=fold_constants, require_real_gpu=require_gpu
    )
    response = yield from analyze(finder, request)
    return (yield from locally(lambda: [_module(module, response) for module in response.modules]))
