"""Weighs all that is known of a member's parameters: the config file, annotations, stubs, examples and trial calls."""

import inspect
import re
from types import ModuleType
from typing import Any, Optional, TypedDict, Union, get_args, get_origin

from .annotations import Annotations, Scope
from .building import Side
from .examples import SELF, Doctests, Example, by_name, type_of
from .generics import Bindings, inherited_bindings, is_open, substitute
from .guard import Guard
from .members import VARIADIC, Member, constructor, members_of
from .pairing import PortParameter, Signatures, counterpart
from .probing import ADDS, Prober
from .samples import SMALL_INT
from .stub_writer import is_literal

# Such an annotation allows far more than the values that are made for it, so examples add their own types.
_VAGUE = re.compile(r"[~+-]_?[A-Z]|Hashable")
_BULK = re.compile(r"list|set|dict|iterable|sequence|mapping", re.IGNORECASE)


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
    announces: bool  # The port is a command that has said what it has. Those names are mentioned.
    for_scaffold: bool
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
        port_side: Side,
    ) -> None:
        """`watched` has the calls of --from-tests."""
        self.doctests = Doctests(module)
        self.guessed: set[tuple[str, str]] = set()  # Each member and parameter whose type nothing shows.
        self._module = module
        self._request = request
        self._annotations = annotations
        self._watched = watched
        self._port_side = port_side
        self._types: dict[tuple[str, Any], dict[str, tuple[Any, Scope]]] = {}
        self._bindings: dict[type, Bindings] = {}
        self._fillers: dict[type, list[Member]] = {}
        self._prober = Prober(module, guard, self._may_call, self._resolved_types, self.examples)

    def port_parameters(self, member: Member) -> Optional[list[PortParameter]]:
        found = (self._request["port"] or {}).get(self._port_side.name_of(member.name))
        return None if found is None or member.access == "operator" else [PortParameter(*each) for each in found]

    def types(self, member: Member) -> dict[str, tuple[Any, Scope]]:
        """From the config file, the reference, the port's stub, examples, defaults or trial calls, in that order."""
        key = member.name, member.owner
        if member.owner:
            self._bindings_of(member.owner)
        if key not in self._types:
            types, unannotated = self._stated_types(member)
            self._types[key] = types  # Trial calls may ask for them meanwhile.
            self._add_guesses(member, unannotated, types)
            self._types[key] = types
        return self._types[key]

    def fillers(self, name: str, made: type) -> list[Member]:
        """The methods that give a new object of a class its contents."""
        if made not in self._fillers:
            members = members_of(self._module, name) if getattr(self._module, name, None) is made else []
            found = list(filter(self._prober.changes_new_object, members))
            # Those that take whole collections make cases large, and add little.
            simple = [each for each in found if not _BULK.search(repr(list(self._resolved_types(each).values())))]
            self._fillers[made] = simple or found
        return self._fillers[made]

    def keywords(self, member: Member, name: str) -> list[str]:
        """The keys to try in **kwargs: those of the examples, and the constructor's parameters, as for `replace`."""
        seen = [key for example in self.examples(member) for key in example.get(name, {})]
        made = member.takes_object and member.owner and constructor("", member.owner).parameters()
        own = [each.name for each in made or [] if each.kind not in VARIADIC]
        taken = {each.name for each in member.parameters() or []}
        return [key for key in dict.fromkeys(seen + own) if key not in taken][:20]

    def factories(self, made: type) -> list[Member]:
        """The module's functions that were seen to make an object of the class."""
        found = self._prober.factories(made) if getattr(self._module, made.__name__, None) is made else []
        scope = self._annotations.scope(self._module)
        for member, kind, _ in found:
            required = (each.name for each in member.parameters() or [] if each.default is each.empty)
            self.types(member).update(dict.fromkeys(required, (kind, scope)))
        return [member for member, *_ in found]

    def _bindings_of(self, made: type) -> Bindings:
        """A variable that the class leaves open may still need a certain type, as a trie's keys must be iterable."""
        if made not in self._bindings:
            bindings = self._bindings[made] = inherited_bindings(made)
            members = members_of(self._module, made.__name__) if getattr(made, "__parameters__", ()) else []
            untried = set(getattr(made, "__parameters__", ()))
            for member in sorted(members, key=lambda each: not ADDS.search(each.name)):
                types = self._resolved_types(member) if untried and member.access in ("method", "operator") else {}
                variables = {
                    name: each for name, kind in types.items() for each in (kind, *get_args(kind)) if is_open(each)
                }
                open_ones = [each for each in member.parameters() or [] if variables.get(each.name) in untried]
                known = {name: kind for name, kind in types.items() if name not in variables}
                for name, kind in self._prober.probe(member, known, open_ones).items() if open_ones else ():
                    untried.discard(variables[name])
                    first = get_args(kind)[0] if get_origin(kind) is Union else kind
                    bindings.update({variables[name]: first} if first != SMALL_INT else {})
            if bindings != inherited_bindings(made):
                self._types = {key: types for key, types in self._types.items() if key[1] is not made}
                self._prober.forget(made)
        return self._bindings[made]

    def _resolved_types(self, member: Member) -> dict[str, Any]:
        return {name: scope.resolve(annotation) for name, (annotation, scope) in self.types(member).items()}

    def _stated_types(self, member: Member) -> tuple[dict[str, tuple[Any, Scope]], list[inspect.Parameter]]:
        """The types, and the parameters about which trial calls may tell more."""
        scope = self._annotations.scope(self._module)
        examples = self.examples(member)
        port = self.port_parameters(member)
        types: dict[str, tuple[Any, Scope]] = {}
        unannotated = []
        for position, each in enumerate(member.parameters() or []):
            declared = self._annotations.declared(member, position, each)
            resolved = declared and declared[1].resolve(declared[0])
            if declared and member.owner:
                resolved = substitute(resolved, self._bindings_of(member.owner))
                declared = resolved, declared[1]
            other = counterpart(port, position, each) if port else None
            seen = [example[each.name] for example in examples if each.name in example]
            if each.kind == each.VAR_POSITIONAL:
                seen = [item for values in seen for item in values]
            if each.kind == each.VAR_KEYWORD:
                seen = [item for values in seen for item in values.values()]
            has_typed_default = each.default is not None and is_literal(each.default)
            observed = type_of([each for each in seen if each is not None], self._module)
            if configured := self.configured_type(member, each.name):
                types[each.name] = configured, scope
            elif member.name.endswith(".__hash__"):
                types[each.name] = member.owner, scope
            elif declared and not (member.access == "operator" and any(resolved is kind for kind in (object, Any))):
                widens = observed and member.owner and _VAGUE.search(repr(resolved))
                types[each.name] = (Union[resolved, observed], declared[1]) if widens else declared
            elif other and other.annotation:
                types[each.name] = other.annotation, scope
            else:
                if observed or has_typed_default:
                    types[each.name] = type_of(seen + [each.default] * has_typed_default, self._module), scope
                takes_class = isinstance(each.default, type) and each.default is not each.empty
                unannotated += [each] * (not (has_typed_default or takes_class) and each.kind != each.VAR_KEYWORD)
        return {name: each for name, each in types.items() if each[0] is not None}, unannotated

    def _add_guesses(
        self, member: Member, unannotated: list[inspect.Parameter], types: dict[str, tuple[Any, Scope]]
    ) -> None:
        scope = self._annotations.scope(self._module)
        probed = self._prober.probe(member, self._resolved_types(member), unannotated) if unannotated else {}
        types.update((name, (kind, scope)) for name, kind in probed.items())
        for each in unannotated if member.takes_object else []:
            if each.name not in types and each.default is each.empty and each.kind not in VARIADIC:
                is_operand = member.access == "operator" and not member.name.endswith(("item__", "ns__", "call__"))
                types[each.name] = member.owner if is_operand else SMALL_INT, scope
                self.guessed.update([(member.name, each.name)] * (not is_operand))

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
        # Only naming the very thing that the config file skips overrides that. A member's name stands for its class.
        named = {part for name in request["names"] for part in (name, name.partition(".")[0])}
        return wanted and names.isdisjoint(set(request["skipped"]) - named)
