"""Imports the reference or the port, by its name or from its path."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType

from .descriptions import Settings


def import_module(name_or_path: str, settings: Settings) -> ModuleType:
    sys.path[:0] = map(os.path.abspath, settings.get("import_folders", []))
    if not settings.get("importable"):
        return _import_file(name_or_path)
    sys.path += settings.get("source_folders", [])
    if settings.get("confined_to"):
        _check_is_under(name_or_path, settings["confined_to"])
    module = importlib.import_module(name_or_path)
    if sys.modules.get(module.__name__) is not module:  # It has copied another module's globals, name and all.
        module.__name__ = name_or_path
    return module


def root_of(module: ModuleType) -> str:
    """The folder of the module's outermost package, or its own file if it is in none."""
    top = sys.modules.get(module.__name__.partition(".")[0], module)
    return str(next(iter(getattr(top, "__path__", [])), None) or getattr(module, "__file__", None) or "<none>")


def _check_is_under(name: str, folder: str) -> None:
    """Finding a.b imports a, so the packages are checked from the outermost in."""
    parts = name.split(".")
    for count in range(1, len(parts) + 1):
        spec = importlib.util.find_spec(".".join(parts[:count]))
        if spec is None:
            return  # The import will say so.
        places = [spec.origin] if spec.has_location and spec.origin else list(spec.submodule_search_locations or [])
        if not places or any(os.path.commonpath([folder, os.path.realpath(one)]) != folder for one in places):
            raise ImportError(f"{spec.name} is outside the served folder; name it under [tool.tercet] to allow it")


def _import_file(path: str) -> ModuleType:
    """Import the file, as part of its package if it is in one. It can import the files beside it."""
    path = os.path.abspath(path)
    folder, file = os.path.split(path)
    stem = os.path.splitext(file)[0]
    root, packages = _enclosing_packages(folder)
    sys.path.insert(0, root)
    if packages and stem.isidentifier() and file.endswith(".py") and packages[0] not in sys.modules:
        sys.path.append(folder)
        return importlib.import_module(".".join(packages if stem == "__init__" else [*packages, stem]))
    sys.path.insert(0, folder)
    # A file such as json.py must not replace the module that is already loaded under its name.
    return _import_alone(path, stem + "_" if stem in sys.modules else stem)


def _enclosing_packages(folder: str) -> tuple[str, list[str]]:
    """For /src/a/b, where a and b are packages: ("/src", ["a", "b"])."""
    packages: list[str] = []
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
        folder, package = os.path.split(folder)
        packages.insert(0, package)
    return folder, packages


def _import_alone(path: str, name: str) -> ModuleType:
    loader = importlib.machinery.SourceFileLoader(name, path)
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader, origin=path))
    module.__file__ = path
    sys.modules[name] = module
    loader.exec_module(module)
    return module
