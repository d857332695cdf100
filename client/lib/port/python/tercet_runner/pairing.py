"""Describes a port's signatures, and holds the reference's against them."""

import inspect
from types import ModuleType
from typing import NamedTuple, Optional

from .annotations import Annotations
from .members import members_of, module_of

_KINDS = inspect.Parameter


class PortParameter(NamedTuple):
    name: str
    kind: int
    required: bool
    annotation: str  # From the port's stub, or "".


# By dotted name. None for one whose parameters cannot be known.
Signatures = dict[str, Optional[list[PortParameter]]]


def signatures_of(module: ModuleType) -> Signatures:
    annotations = Annotations()
    found: Signatures = {}
    for name in dir(module):
        if callable(value := getattr(module, name, None)):
            found[name] = None
        if isinstance(value, type):  # Inherited members and fields, too, can stand for the reference's.
            found.update((f"{name}.{key}", None) for key in dir(value))
        for member in members_of(module, name):
            if (parameters := member.parameters()) is None or member.access == "sequence":
                continue
            described = found[member.name] = []
            for position, each in enumerate(parameters):
                homes = (module, module_of(member.target))
                stub = next(filter(None, (annotations.from_stub(member, home, position, each) for home in homes)), None)
                required = each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
                described.append(PortParameter(each.name, int(each.kind), required, stub[0] if stub else ""))
    return found


def counterpart(port: list[PortParameter], position: int, parameter: inspect.Parameter) -> Optional[PortParameter]:
    """The port's parameter that would take this one's value."""
    named = [each for each in port if each.name == parameter.name and each.kind != _KINDS.POSITIONAL_ONLY]
    if parameter.kind >= _KINDS.KEYWORD_ONLY:
        return next(iter(named + [each for each in port if each.kind == _KINDS.VAR_KEYWORD]), None)
    positional = [each for each in port if each.kind <= _KINDS.VAR_POSITIONAL]
    if position < len(positional):
        return positional[position]
    return positional[-1] if positional and positional[-1].kind == _KINDS.VAR_POSITIONAL else None


def differences(parameters: list[inspect.Parameter], port: list[PortParameter]) -> list[str]:
    """A sentence for each way in which a caller of the reference could not call the port."""
    notes = []
    paired = set()
    for position, parameter in enumerate(parameters):
        other = counterpart(port, position, parameter)
        optional = parameter.default is not parameter.empty
        if other is None:
            notes.append(f"the port has no parameter `{parameter.name}`{', so it keeps its default' * optional}")
            continue
        paired.add(other.name)
        if other.name != parameter.name and parameter.kind == other.kind == _KINDS.POSITIONAL_OR_KEYWORD:
            notes.append(f"the port's name for `{parameter.name}` is `{other.name}`")
        if optional and other.required:
            notes.append(f"the port has no default for `{parameter.name}`")
    return notes + [f"the port also needs `{each.name}`" for each in port if each.required and each.name not in paired]
