"""Rewrites the interpreter's types as annotations that the server can read.

The server knows JSON-like values only. So a class becomes a record of its constructor's arguments, and `classes` says
how to build it. Every name is written as `_t.NAME`, which nothing in the module's own source can rebind.
"""

import ast
import collections.abc
import dataclasses
import datetime
import enum
import inspect
import itertools
import json
import typing
from collections.abc import Callable
from typing import Any, Optional

from .annotations import Annotations, Scope, Unresolved
from .building import CALL_KEY, CLASS_KEY, HISTORY_KEY, OBJECT_KEY
from .descriptions import Builder
from .encoding import encode, observed_as
from .members import Member, constructor, factories, is_typed_dict, module_of
from .samples import SMALL_INT
from .standard_types import CONTAINERS, PROTOCOL_CANDIDATES, SCALARS, STANDARD_CLASSES, ZONES

MAX_CLASS_DEPTH = 6
MAX_FLAG_BITS = 6  # All combinations of so many members are tried, and each other member alone.
_OBJECT_NUMBER = "_t.Literal[0, 1, 2, 3]"


class Unsupported(Exception):
    """Values of some type cannot be generated. The message says which."""


@dataclasses.dataclass
class Field:
    name: str
    text: str  # Its annotation, for the server.
    optional: bool = False
    default: str = ""  # As the source has it, for a parameter whose annotation is the source's too.


def is_literal(value: Any) -> bool:
    try:
        return type(ast.literal_eval(ascii(value))) is type(value) and len(ascii(value)) < 1000
    except Exception:
        return False


def is_base(made: type) -> bool:
    """Whether its objects are those of its subclasses."""
    return inspect.isabstract(made) or bool(made.__name__.startswith("_") and type.__subclasses__(made))


def literal_defaults(member: Member) -> dict[str, Any]:
    parameters = member.parameters() or []
    empty: dict[Any, Any] = {inspect.Parameter.VAR_POSITIONAL: [], inspect.Parameter.VAR_KEYWORD: {}}
    defaults = {each.name: empty.get(each.kind, each.default) for each in parameters}
    return {name: value for name, value in defaults.items() if is_literal(value)}


def defaults_of(member: Member) -> dict[str, str]:
    return {name: json.dumps(encode(value)) for name, value in literal_defaults(member).items()}


class StubWriter:
    """For one function."""

    def __init__(self, annotations: Annotations, fields_of: Callable[["StubWriter", Member], list[Field]]) -> None:
        self.classes: dict[str, Builder] = {}
        self.corrections = 0  # How often a type was met of a kind that the source alone does not settle.
        self.variables: dict[Any, Any] = {}
        self.constrained: list[Any] = []  # The type variables with constraints that were met and not bound.
        self.tagged: set[str] = set()  # The classes whose values have CLASS_KEY somewhere.
        self.needs_whole_unions = False  # As for a result, which may be of any of the members.
        self.functions_that_make: Callable[[type], list[Member]] = lambda made: []
        self.in_class = False  # Whether the stub is of a class's member.
        self.sequence_class: Optional[type] = None  # An argument of this class may be one of the sequence's objects.
        self._annotations = annotations
        self._fields_of = fields_of
        self._definitions: dict[str, str] = {}
        self._records: dict[str, list[Field]] = {}
        self._names: dict[Any, str] = {}
        self._corrected: set[Any] = set()
        self._count = itertools.count()
        self._depth = 0

    def definitions(self) -> list[str]:
        lines = [f"{name} = {text}" for name, text in self._definitions.items()]
        for name, fields in self._records.items():
            parts = [f"{f.name!a}: {f'_t.NotRequired[{f.text}]' if f.optional else f.text}" for f in fields]
            lines.append(f"{name} = _t.TypedDict({name!r}, {{{', '.join(parts)}}})")
        return lines

    def write(self, annotation: Any, scope: Scope, owner: Optional[type] = None) -> str:
        """`owner` is what `Self` stands for."""
        kind = scope.resolve(annotation)
        if isinstance(kind, Unresolved):
            raise Unsupported(f"`{kind.text}` could not be evaluated")
        origin, args = typing.get_origin(kind) or kind, typing.get_args(kind)
        name = getattr(origin, "_name", None) or getattr(origin, "__name__", "")
        special = type(kind).__name__
        inner: Callable[[Any], str] = lambda each: self.write(each, scope, owner)  # noqa: E731
        if kind is None or kind is type(None):
            return "None"
        if getattr(kind, "__unpacked__", False):
            raise Unsupported(f"values of `{kind}` cannot be generated")
        if special == "TypeVar":
            return self._variable(kind, inner)
        if special == "InitVar" or hasattr(kind, "__supertype__"):  # The second is a NewType.
            return inner(getattr(kind, "__supertype__", None) or kind.type)
        if type(origin).__name__ == "TypeAliasType":
            return self._alias(origin, args, inner)
        if hasattr(kind, "__metadata__"):
            return self.annotated(inner(kind.__origin__), kind.__metadata__)
        if module_name(origin) in ("typing", "typing_extensions", "types"):
            if name in ("Union", "UnionType"):
                return self.union(args, inner)
            if name == "Literal":
                return self.union(args, self._literal)
            if name in ("Final", "ReadOnly", "Required", "NotRequired") and args:
                return inner(args[0])
            if name == "Self" and owner:
                return inner(owner)
        whole = f"{module_name(origin)}.{name}"
        if whole in SCALARS:
            return f"_t.{SCALARS[whole]}"
        if whole in CONTAINERS:
            return self._container(CONTAINERS[whole], kind, args, inner)
        if origin is collections.abc.Callable:
            return self._callable(args[-1] if args else Any, scope)
        if not isinstance(origin, type):
            raise Unsupported(f"values of `{kind}` cannot be generated")
        text = self._class(origin, tuple(Resolved(inner(each)) for each in args if not _is_builtin(origin)))
        if origin is not self.sequence_class or self._depth:
            return text
        earlier = self.record({"kind": "earlier", "name": ""}, [Field(OBJECT_KEY, _OBJECT_NUMBER)])
        return f"_t.Union[{earlier}, {text}]"

    def union(self, members: collections.abc.Iterable[Any], write: Callable[[Any], str]) -> str:
        """It keeps the members that can be generated."""
        texts: list[str] = []
        failure = Unsupported("it has no values")
        for member in members:
            try:
                texts.append(write(member))
            except Unsupported as error:
                if self.needs_whole_unions and not self._depth:
                    raise
                failure = error
        if not texts:
            raise failure
        texts = list(dict.fromkeys(texts))
        records = [
            text for text in texts if text in self._records and self.classes[text]["kind"] not in ("dict", "step")
        ]
        alike = {a for a, b in itertools.permutations(records, 2) if self._look_alike(a, b)}
        texts = [self._tagged(text) if text in alike else text for text in texts]
        return texts[0] if len(texts) == 1 else f"_t.Union[{', '.join(texts)}]"

    def record(self, builder: Builder, fields: list[Field]) -> str:
        name = self._new_name(builder)
        self._records[name] = fields
        return name

    def step(self, member: Member, builder: Builder, fields: list[Field]) -> str:
        call = Field(CALL_KEY, f"_t.Literal[{member.name.rpartition('.')[2]!a}]")
        target = [Field(OBJECT_KEY, _OBJECT_NUMBER, optional=True)] * bool(self.sequence_class)
        builder["defaults"] = defaults_of(member)
        return self.record(builder, [call, *target, *fields])

    def without_history(self, text: str) -> str:
        """For the object of a sequence, whose calls are a history already."""
        if text not in self._records:
            return text
        return self.record(self.classes[text], [each for each in self._records[text] if each.name != HISTORY_KEY])

    def field_names(self, class_name: str) -> set[str]:
        named = (name for name, builder in self.classes.items() if builder["name"] == class_name)
        return {each.name for name in named for each in self._records.get(name, [])}

    def _new_name(self, builder: Optional[Builder] = None) -> str:
        name = f"_tercet_{next(self._count)}"
        if builder:
            self.classes[name] = builder
        return name

    def _choice(self, builder: Builder, choices: list[Optional[str]]) -> str:
        if not choices:
            raise Unsupported(f"`{builder['name']}` has no members")
        self.corrections += 1
        name = self._new_name(builder)
        self._definitions[name] = f"_t.Enum({name!r}, {choices!a})"
        return name

    def _look_alike(self, a: str, b: str) -> bool:
        """Whether one JSON object could be either record."""
        if "constructor" in (self.classes[a]["kind"], self.classes[b]["kind"]):
            return True
        first, second = ({each.name: each.text.partition("[")[0] for each in self._records[name]} for name in (a, b))
        plain = {f"_t.{name}" for name in ("int", "float", "str", "bytes", "bool", "list", "set", "dict")}
        return first.keys() == second.keys() and not any(
            first[key] != second[key] and {first[key], second[key]} <= plain for key in first
        )

    def _tagged(self, name: str) -> str:
        self.corrections += 1
        builder = self.classes[name]
        alias = self._new_name(builder)
        tag = ".".join(filter(None, [builder["name"], builder.get("factory")]))
        self.tagged.add(tag)
        # The fields of a class that holds itself are not all known yet.
        self._records[alias] = _Prefixed(Field(CLASS_KEY, f"_t.Literal[{tag!a}]"), self._records[name])
        return alias

    def _variable(self, variable: Any, inner: Callable[[Any], str]) -> str:
        bound = self.variables.get(variable)
        if isinstance(bound, Resolved):
            return bound.text
        self.corrections += bool(variable.__constraints__)
        if variable.__constraints__ and bound is None:
            self.constrained.append(variable)
            return self.union(variable.__constraints__, inner)
        return inner(bound or variable.__bound__ or (SMALL_INT if self.in_class else int))

    def _alias(self, alias: Any, args: tuple[Any, ...], inner: Callable[[Any], str]) -> str:
        given = tuple(Resolved(inner(each)) for each in args)
        if (alias, given) not in self._names:
            name = self._names[alias, given] = self._new_name()
            self.variables.update(zip(alias.__type_params__, given))
            self._definitions[name] = "_t.Union[()]"  # It has no values, should the next line fail.
            self._definitions[name] = self.write(alias.__value__, self._annotations.scope(module_of(alias)))
        return self._names[alias, given]

    def annotated(self, text: str, metadata: tuple[Any, ...]) -> str:
        """The server reads constraints such as Ge(ge=0) and range(0, 10) from their repr."""
        kept = [text]
        for item in (each for entry in metadata for each in getattr(entry, "metadata", None) or [entry]):
            if isinstance(pattern := getattr(item, "pattern", None), str):
                kept.append(f"_t.Field(search_pattern={pattern!a})")
            try:
                if isinstance(call := ast.parse(ascii(item), mode="eval").body, ast.Call):
                    call.keywords = [each for each in call.keywords if each.arg != "pattern"]
                    kept.append(f"_t.{ast.unparse(call)}")
            except SyntaxError:
                if type(item).__name__.endswith(("Predicate", "Validator")):
                    raise Unsupported(f"values cannot be made to meet a {type(item).__name__}") from None
        return f"_t.Annotated[{', '.join(kept)}]" if kept[1:] else text

    def _literal(self, value: Any) -> str:
        if isinstance(value, enum.Enum):
            return self._choice(builder_of("enum", type(value)), [value.name])
        return f"_t.Literal[{value!a}]"

    def _container(self, name: str, kind: Any, args: tuple[Any, ...], inner: Callable[[Any], str]) -> str:
        if name == "tuple" and args in ((), ((),)) and str(kind).endswith("[()]"):
            return "_t.tuple[()]"
        if name == "ndarray":
            return f"_t.ndarray[{inner(typing.get_args(args[-1])[0])}]" if args else "_t.ndarray"
        parts = ["..." if each is ... else inner(each) for each in (args[:1] if name == "Iterator" else args)]
        return f"_t.{name}[{', '.join(parts)}]" if parts else f"_t.{name}"

    def _callable(self, result: Any, scope: Scope) -> str:
        tests: list[Optional[str]] = ["truthy", "even", "true", "false"]
        numbers: list[Optional[str]] = ["size", "count"]
        by_result: dict[type, list[Optional[str]]] = {bool: tests, int: numbers, float: numbers, str: ["text"]}
        result = scope.resolve(result)
        known = by_result.get(result) if isinstance(result, type) else None
        return self._choice({"kind": "callable", "name": "Callable"}, known or ["first", "negated", "size", "even"])

    def _class(self, made: type, args: tuple["Resolved", ...]) -> str:
        if (made, args) in self._names:
            self.corrections += (made, args) in self._corrected
            return self._names[made, args]
        if issubclass(made, enum.Enum):
            return self._enum(made)
        if standard := STANDARD_CLASSES.get(f"{module_name(made)}.{made.__name__}"):
            module, name, fields = standard
            parameters = [(key, 3 if key == "int" else 1) for key in fields]
            builder = builder_of("constructor", made)
            builder.update({"module": module, "name": name, "parameters": parameters})
            written = [Field(*each) for each in fields.items()]
            if "hour" in fields:
                parameters.append(("tzinfo", 3))
                written.append(Field("tzinfo", self._class(datetime.tzinfo, ()), optional=True))
            return self.record(builder, written)
        if made in (datetime.tzinfo, datetime.timezone):
            return self._choice({"kind": "zone", "name": "timezone"}, list(ZONES))
        if getattr(made, "_is_protocol", False):
            return self.union(_satisfying(made), str)
        if is_base(made) and not _is_builtin(made):
            return self.union(made.__subclasses__(), lambda each: self._class(each, ()))
        if _is_builtin(made) or "<locals>" in made.__qualname__ or self._depth >= MAX_CLASS_DEPTH:
            raise Unsupported(f"values of `{made.__name__}` cannot be generated")
        outer = dict(self.variables), dict(self._names)
        self.variables.update(zip(getattr(made, "__parameters__", ()), args))
        self._depth += 1
        try:
            before = self.corrections
            name = self._made_somehow(made, args)
            if self.corrections > before:
                self._corrected.add((made, args))
            return name
        except Unsupported as error:
            self._names = outer[1]
            raise Unsupported(f"{made.__name__}: {error}") from None
        finally:
            self.variables = outer[0]
            self._depth -= 1

    def _made_somehow(self, made: type, args: tuple["Resolved", ...]) -> str:
        """By its constructor. If that cannot be called, or the class has none, by its factories."""
        if functions := self.functions_that_make(made):
            return self._made_by_functions(made, args, functions)
        others = factories(made)
        if not others or any("__init__" in vars(each) or "__new__" in vars(each) for each in made.__mro__[:-1]):
            try:
                return self._own_class(made, args)
            except Unsupported:
                self._names.pop((made, args), None)
                if not others:
                    raise

        def write(member: Member) -> str:
            parameters = [(each.name, int(each.kind)) for each in member.parameters() or []]
            builder = builder_of("constructor", made)
            builder.update({"factory": member.name.rpartition(".")[2], "parameters": parameters})
            builder["defaults"] = defaults_of(member)
            return self.record(builder, self._fields_of(self, member))

        self.corrections += 1
        name = self._names[made, args] = self.union(others, write)
        return name

    def _made_by_functions(self, made: type, args: tuple["Resolved", ...], functions: list[Member]) -> str:
        """By its constructor too, whose arguments may be other objects of the class."""
        name = self._names[made, args] = self._new_name()
        self._definitions[name] = "_t.Union[()]"  # It has no values, should the next lines fail.
        self.corrections += 1

        def write(member: Member) -> str:
            parameters = [(each.name, int(each.kind)) for each in member.parameters() or []]
            builder = builder_of("constructor", made)
            builder.update({"parameters": parameters, "defaults": defaults_of(member)})
            if not member.owner:
                builder.update({"module": member.target.__module__, "name": member.target.__name__})
            return self.record(builder, self._fields_of(self, member))

        self._definitions[name] = self.union([*functions, constructor(made.__name__, made)], write)
        return name

    def _enum(self, made: type[enum.Enum]) -> str:
        names = [name for name, member in made.__members__.items() if member.name == name]
        if not issubclass(made, enum.Flag):
            return self._choice(builder_of("enum", made), list(names))
        bits = [name for name in names if bin(made[name].value).count("1") == 1][:MAX_FLAG_BITS]
        combined = ["|".join(each) for size in range(2, len(bits) + 1) for each in itertools.combinations(bits, size)]
        return self._choice(builder_of("flag", made), [*names, None, *combined])

    def _own_class(self, made: type, args: tuple["Resolved", ...]) -> str:
        scope = self._annotations.scope(module_of(made))
        declared = {key: value for each in reversed(made.__mro__) for key, value in _annotations_of(each).items()}
        if issubclass(made, tuple) and hasattr(made, "_fields") and declared:
            name = self._names[made, args] = self._new_name(builder_of("fields", made))
            pairs = [f"({key!a}, {self.write(declared.get(key, Any), scope, made)})" for key in made._fields]
            self._definitions[name] = f"_t.NamedTuple({name!r}, [{', '.join(pairs)}])"
            return name
        member = constructor(made.__name__, made)
        parameters = [] if is_typed_dict(made) else member.parameters()
        if parameters is None:
            raise Unsupported("its constructor has no signature")
        generated = getattr(getattr(vars(made).get("__init__"), "__code__", None), "co_filename", "<").startswith("<")
        plain = dataclasses.is_dataclass(made) and generated and all(each.name in declared for each in parameters)
        builder = builder_of("dict" if is_typed_dict(made) else "fields" if plain else "constructor", made)
        fields: list[Field] = []
        name = self._names[made, args] = self.record(builder, fields)
        if builder["kind"] == "constructor":
            self.corrections += 1
            builder["parameters"] = [(each.name, int(each.kind)) for each in parameters]
            builder["defaults"] = defaults_of(member)
            fields += self._fields_of(self, member)
            return name
        required = {each.name for each in parameters if each.default is each.empty}
        for key in [each.name for each in parameters] if plain else declared:
            try:
                optional = not plain and _is_optional_key(made, key, scope.resolve(declared[key]))
                fields.append(Field(key, self.write(declared[key], scope, made), optional))
            except Unsupported as error:
                if key in required or not (plain or optional):
                    raise Unsupported(f"field `{key}`: {error}") from None
        return name


@dataclasses.dataclass(frozen=True)
class Resolved:
    """A type argument that is already written."""

    text: str


class _Prefixed(list[Field]):
    """One field, and then those of another record as they stand when they are read."""

    def __init__(self, first: Field, rest: list[Field]) -> None:
        super().__init__([first])
        self._rest = rest

    def __iter__(self) -> collections.abc.Iterator[Field]:
        return itertools.chain(super().__iter__(), self._rest)


def module_name(value: Any) -> str:
    """With the private parts of standard modules left out, as "pathlib" for pathlib._local."""
    return str(getattr(value, "__module__", "")).partition("._")[0]


def builder_of(kind: Any, made: type) -> Builder:
    return {"kind": kind, "module": made.__module__, "name": made.__qualname__, "observed": observed_as(made)}


def _is_builtin(made: type) -> bool:
    return made.__module__ in ("builtins", "typing", "collections.abc", "_io", "io", "os", "re", "types")


def _annotations_of(made: type) -> dict[str, Any]:
    try:
        return dict(made.__annotations__) if made is not object else {}
    except (AttributeError, NameError):
        return {}


def _is_optional_key(made: Any, key: str, annotation: Any) -> bool:
    """The class's own lists are wrong where the annotations are text."""
    qualifier = getattr(typing.get_origin(annotation), "_name", "")
    return qualifier == "NotRequired" or (qualifier != "Required" and key in made.__optional_keys__)


def _satisfying(protocol: type) -> list[str]:
    bases = [each for each in protocol.__mro__ if each.__name__ not in ("Protocol", "Generic", "object")]
    needed = {key for each in bases for key, value in vars(each).items() if inspect.isfunction(value)} - {"__init__"}
    needed |= {key for each in bases for key in _annotations_of(each)}
    needed -= {"__subclasshook__", "__annotate__", "__annotate_func__"}
    found = [text for kind, text in PROTOCOL_CANDIDATES if all(key in dir(kind) for key in needed)]
    if not found:
        raise Unsupported(f"no built-in type meets the protocol `{protocol.__name__}`")
    return found[:1]  # One type, since several arguments may have to be compared with each other.
