"""Weighs all that is known of a member's parameters: the config file, annotations, stubs, examples and trial calls."""

import inspect
from types import ModuleType
from typing import Annotated, Any, Optional, TypedDict

from .annotations import Annotations, Scope
from .examples import SELF, Doctests, Example, by_name, type_of
from .guard import Guard
from .members import Member
from .pairing import PortParameter, Signatures, counterpart
from .probing import probe
from .stub_writer import is_literal

VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_SMALL_INTEGERS = Annotated[int, range(-2, 8)]


class Request(TypedDict):
    """What the client tells the runner when it asks for a description."""

    names: list[str]  # A class's name stands for its members too. Empty for all that is public.
    mentioned: list[str]  # Those names, and the ones in the config file.
    skipped: list[str]  # By the config file.
    # The functions that the server can drive from the source alone, each with the parameters that it leaves at None.
    readable: dict[str, list[str]]
    drives_all: bool  # Otherwise only what is mentioned or readable will be called.
    types: list[tuple[str, str, str]]  # From the config file: a function, a parameter and its annotation.
    left_out: list[list[str]]  # From the config file: a function, and a parameter that keeps its default.
    normalizers: list[str]
    known: list[str]
    port: Optional[Signatures]
    examples: list[dict[str, Any]]  # Each has "function" and "args".
    tests: str  # A shell command, or "".


class Evidence:
    def __init__(
        self,
        module: ModuleType,
        request: Request,
        annotations: Annotations,
        watched: dict[str, list[Example]],
        guard: Guard,
    ) -> None:
        """`watched` has the calls of --from-tests."""
        self.doctests = Doctests(module)
        self.guessed: set[tuple[str, str]] = set()  # Each member and parameter whose type nothing shows.
        self._module = module
        self._request = request
        self._annotations = annotations
        self._watched = watched
        self._guard = guard

    def types(
        self, member: Member, parameters: list[inspect.Parameter], port: Optional[list[PortParameter]]
    ) -> dict[str, tuple[Any, Scope]]:
        """From the config file, the reference, the port's stub, examples, defaults or probing, in that order."""
        scope = self._annotations.scope(self._module)
        examples = self.examples(member)
        types: dict[str, tuple[Any, Scope]] = {}
        for position, each in enumerate(parameters):
            declared = self._annotations.declared(member, position, each)
            other = counterpart(port, position, each) if port else None
            seen = [example[each.name] for example in examples if each.name in example]
            if each.kind == each.VAR_POSITIONAL:
                seen = [item for values in seen for item in values]
            if each.default is not each.empty and each.default is not None:
                seen += [each.default] * is_literal(each.default)
            vague = not declared or any(declared[1].resolve(declared[0]) is kind for kind in (object, Any))
            if configured := self.configured_type(member, each.name):
                types[each.name] = configured, scope
            elif vague and member.access == "operator" and not member.name.endswith(("item__", "ns__", "call__")):
                types[each.name] = member.owner, scope
            elif declared:
                types[each.name] = declared
            elif guessed := (other and other.annotation) or type_of(seen, self._module):
                types[each.name] = guessed, scope
        required = [each.name for each in parameters if each.default is each.empty and each.kind not in VARIADIC]
        unknown = [name for name in required if name not in types]
        if unknown and not member.takes_object and self._may_call(member):
            known = {name: types[name][1].resolve(types[name][0]) for name in required if name in types}
            listed = [(each.name, int(each.kind)) for each in parameters]
            types.update(
                (name, (kind, scope))
                for name, kind in probe(member.target, listed, known, unknown, self._guard).items()
            )
        elif member.takes_object:  # A trial call would need an object. Small integers suit keys, indices and items.
            types.update(dict.fromkeys(unknown, (_SMALL_INTEGERS, scope)))
            self.guessed.update((member.name, name) for name in unknown)
        return types

    def configured_type(self, member: Member, parameter: str) -> str:
        return next((text for *place, text in self._request["types"] if place == [member.name, parameter]), "")

    def examples(self, member: Member) -> list[Example]:
        given = [each["args"] for each in self._request["examples"] if each["function"] == member.name]
        first = int(member.takes_object)
        named = [{**dict(zip([SELF] * first, args)), **by_name(member, args[first:])} for args in given]
        qualified = member.name if member.owner else getattr(member.target, "__qualname__", member.name)
        return named + self._watched.get(qualified, []) + self.doctests.examples(member)

    def _may_call(self, member: Member) -> bool:
        request, names = self._request, {member.name, member.name.partition(".")[0]}
        wanted = request["drives_all"] or not names.isdisjoint(request["mentioned"])
        return wanted and (names.isdisjoint(request["skipped"]) or bool(request["names"]))
