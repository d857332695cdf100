"""The plan of a port."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from tercet._errors import InvalidInputError
from tercet._exchange import Plan, locally
from tercet._files import Finder, Paths, escape_path, unescape_path
from tercet._package import analyze, imports_of, label
from tercet.v1 import packages_pb2, plan_pb2


def _outcome(line: Mapping[str, Any]) -> plan_pb2.VerifyOutcome:
    if not isinstance(line, Mapping) or not line.keys() >= {"function", "verdict"}:
        raise InvalidInputError("each of progress must be an object of `tercet verify --json`", "INVALID_ARGUMENT")
    counts = {key: line.get("coverage", {}).get(key) for key in ("reached", "branches")}
    verdict = "skipped" if line.get("unported") else line["verdict"]
    return plan_pb2.VerifyOutcome(module=line.get("module"), function=line["function"], verdict=verdict, **counts)


def _module_keys(response: Any, index: int) -> dict[str, Any]:
    module = response.modules[index]
    cycles = [
        {"kind": label(cycle, "kind"), "modules": [unescape_path(response.modules[i].name) for i in cycle.modules]}
        for cycle in response.plan.import_cycles
        if cycle.modules[0] == index
    ]
    partial = any(response.files[file].syntax_errors for file in module.files)
    return {"imports": imports_of(module), "import_cycles": cycles, "partial": partial}


def _definitions(response: Any) -> list[dict[str, Any]]:
    names = [unescape_path(one.name) for one in response.plan.definitions]
    lines = []
    for name, one in zip(names, response.plan.definitions, strict=True):
        module = response.modules[one.module]
        line: dict[str, Any] = {
            "name": name,
            "kind": label(one, "kind"),
            "path": unescape_path(module.path or module.stub_path),
        }
        line |= {"line": one.line, "lines": one.end_line - one.line + 1}
        line |= {key: getattr(one, key) for key in ("branches", "step", "cycle", "ready")}
        line |= {key: [names[i] for i in getattr(one, key)] for key in ("calls", "guessed_calls", "callers")}
        line["unresolved"] = [{"name": call.name, "line": call.line} for call in one.unresolved_calls]
        line |= {"blockers": [], "hazards": [], "verifiable": not one.not_verifiable, "state": label(one, "state")}
        for concern in one.concerns:
            kind = response.plan.concern_kinds[concern.kind]
            found = {"kind": kind.name, "origin": names[concern.origin], "line": concern.line, "advice": kind.advice}
            line["blockers" if kind.is_blocker else "hazards"].append(found)
        if one.not_verifiable:
            line["why_not"] = one.not_verifiable
        if line["state"] != "unported":
            line["coverage"] = {"reached": one.reached_branches, "branches": one.measured_branches}
        lines.append(line | (_module_keys(response, one.module) if line["kind"] == "module" else {}))
    return lines


def plan(
    path: Paths,
    *,
    target: Literal["rust", "wasm"] = "rust",
    entry: str | Iterable[str] = (),
    progress: Iterable[Mapping[str, Any]] = (),
    python_version: str = "",
    exclude: str | Iterable[str] = (),
    no_ignore: bool = False,
) -> Plan[list[dict[str, Any]]]:
    """A dict for each module, class and function under a path, callees first, as `tercet plan --json` prints it.

    `progress` has the objects that `tercet verify --json` printed. Nothing is imported. Where the plan is incomplete,
    it gives a warning.
    """
    if target not in ("rust", "wasm"):
        raise InvalidInputError(f"target must be 'rust' or 'wasm', not {target!r}", "INVALID_ARGUMENT")
    options = plan_pb2.PlanOptions(
        target=plan_pb2.PORT_TARGET_WASM if target == "wasm" else plan_pb2.PORT_TARGET_RUST,
        entries=map(escape_path, [entry] if isinstance(entry, str) else entry),
        outcomes=map(_outcome, progress),
    )
    request = packages_pb2.AnalyzePackageRequest(python_version=python_version, plan=options)
    response = yield from analyze(Finder(path, exclude, no_ignore, for_index=False), request)
    if not response.HasField("plan"):
        raise InvalidInputError("the server is too old to make a plan", "UNIMPLEMENTED")
    for note in response.plan.notes:
        warnings.warn(unescape_path(note), stacklevel=1)
    return (yield from locally(lambda: _definitions(response)))
