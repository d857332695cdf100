"""Start tercet_runner under an interpreter that does not have it installed.

    python -c THIS_FILE SERVED CACHE MODULE SOURCE [MODULE SOURCE]...

SERVED is the reference or the port. CACHE is a folder in which one run's processes share the compiled sources. Each
MODULE is a file of the package without its ".py", and SOURCE is that file's text.
"""

# ruff: noqa: E402
import sys

# -c puts the working folder on the path, where a user's json.py would replace the standard one.
if sys.path[0] == "":
    del sys.path[0]

import gc

gc.disable()  # Importing makes little garbage, and a run starts many processes.

import contextlib
import importlib
import importlib.machinery
import marshal
import os
from types import ModuleType
from typing import Any

# No import statement can spell this name, so it cannot clash with a module of the user's.
PACKAGE = "<tercet_runner>"


class Importer:
    """Finds and loads the package's modules from their sources."""

    def __init__(self, sources: dict[str, str], cache: str) -> None:
        self._cache = cache
        self.sources = {f"{PACKAGE}.{name}".removesuffix(".__init__"): text for name, text in sources.items()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name not in self.sources:
            return None
        loader: Any = self  # Deriving from importlib.abc.Loader would import a dozen more modules.
        return importlib.machinery.ModuleSpec(name, loader, is_package=name == PACKAGE)

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self._code(module.__name__), vars(module))

    def _code(self, name: str) -> Any:
        # The port may have another interpreter than the reference.
        path = f"{self._cache}/{name}.{sys.implementation.name}-{sys.hexversion:x}"
        with contextlib.suppress(OSError, EOFError, ValueError), open(path, "rb") as cached:
            return marshal.loads(cached.read())
        code = compile(self.sources[name], name, "exec")
        draft = f"{path}.{os.getpid()}"
        with contextlib.suppress(OSError):
            with open(draft, "wb") as file:
                marshal.dump(code, file)
            os.replace(draft, path)
        return code


reference, cache, *modules = sys.argv[1:]
del sys.argv[1:]  # The reference may read its command line when it is imported.
sys.meta_path.insert(0, Importer(dict(zip(modules[::2], modules[1::2])), cache))
serving = importlib.import_module(f"{PACKAGE}.serving")
if hasattr(gc, "freeze"):  # Only CPython has it.
    gc.freeze()
gc.enable()
serving.main(reference)
