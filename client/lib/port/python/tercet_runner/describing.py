"""Asks the interpreter what a module offers, and writes a stub of each member from which the server makes inputs."""

import ast
import contextlib
import inspect
import json
import sys
import typing
from typing import Any, Optional, TypedDict

from .annotations import Annotations, Scope, Unresolved, source_of
from .building import CALL_KEY, CLASS_KEY, COPIES, HISTORY_KEY, LEFT_OUT, Side, import_name
from .calling import Reply
from .descriptions import Builder, Plan, Settings
from .encoding import encode
from .evidence import Evidence, Request
from .examples import SELF, watch_tests
from .guard import Guard
from .loading import import_module, root_of
from .members import ON_OBJECT, VARIADIC, Member, constructor, members_of, module_of, public_names
from .pairing import counterpart, differences, signatures_of
from .standard_types import RESULTS_OF_OPERATORS
from .stub_writer import Field, StubWriter, Unsupported, builder_of, is_base, is_literal, literal_defaults
from .watching import MAX_STEPS

STUB_FUNCTION = "_tercet_call"
MAX_EXAMPLES = 1000
MAX_HISTORY = 12


class Described(TypedDict, total=False):
    name: str
    driven: list[str]  # The parameters that get values.
    skip_reason: str
    home: str  # A key of the reply's "sources": the module that defines it.
    stub: str  # To be appended to that source. It defines STUB_FUNCTION.
    plan: Plan
    needs_stub: bool  # The server would misread it from the source.
    examples: list[str]  # Cases, as JSON.
    texts: list[str]
    notes: list[str]


class Describer:
    def __init__(self, module: str, settings: Settings) -> None:
        self._guard = Guard(settings["scratch"])
        self._scratch = settings["scratch"]
        self._module = import_module(module, settings)
        self._port_side = Side(self._module, settings.get("port_names"))
        self._annotations = Annotations()
        self._evidence: Evidence
        self._request: Request

    def answer(self, function: str, args: list[Any], _length: int) -> Reply:
        if function == "signatures":
            return {"result": signatures_of(self._module)}
        if function != "members":
            return {"result": None}  # The client is only checking that the module can be imported.
        self._request = request = args[0]
        try:
            _check_config(request)
            watched = watch_tests(request["tests"], self._module, self._scratch) if request["tests"] else {}
        except ValueError as error:
            return {"error": str(error)}
        self._evidence = Evidence(self._module, request, self._annotations, watched, self._guard, self._port_side)
        public = public_names(self._module)
        offered = self._members(public + [name.partition(".")[0] for name in request["mentioned"]])
        every: dict[str, list[str]] = {each.name.partition(".")[0]: [] for each in offered}
        every |= {each.name: [SELF, *(parameter.name for parameter in each.parameters() or [])] for each in offered}
        described = [self._describe(member) for member in self._members(request["names"] or public)]
        homes = {each["home"] for each in described if "home" in each}
        sources = {name: source_of(sys.modules.get(name)) for name in homes}
        return {"result": {"members": described, "all": every, "sources": sources, "root": root_of(self._module)}}

    def _members(self, names: list[str]) -> list[Member]:
        found: dict[str, Member] = {}
        for name in names:
            members = members_of(self._module, name.partition(".")[0])
            found.update((each.name, each) for each in members if "." not in name or each.name == name)
        return list(found.values())

    def _describe(self, member: Member) -> Described:
        described: Described = {"name": member.name}
        try:
            described.update(self._write_stub(member))
        except Unsupported as error:
            described["skip_reason"] = str(error)
        except RecursionError:
            described["skip_reason"] = "its types nest too deeply"
        except Exception as error:  # Looking at a class runs its descriptors and its metaclass.
            described["skip_reason"] = f"its types could not be read: {type(error).__name__}: {error}"
        return described

    def _write_stub(self, member: Member) -> Described:
        parameters = self._check(member)
        writer = StubWriter(self._annotations, self._constructor_fields)
        if self._request["port"] is not None:
            writer.functions_that_make = self._evidence.factories
        writer.in_class = bool(member.owner)
        fields = self._fields(writer, member)
        plan: Plan = {"access": member.access, "classes": writer.classes}
        if not member.owner:
            plan["same_variant"] = self._split_by_variable(writer, member, fields)
        by_key = {each.name: each for each in parameters}
        plan["parameters"] = [(SELF, 0)] * member.takes_object + [(each.name, int(each.kind)) for each in parameters]
        if member.takes_object:
            fields.insert(0, Field(SELF, writer.write(member.owner, Scope())))
        guessed = [each.name for each in parameters if (member.name, each.name) in self._evidence.guessed]
        notes = [f"nothing shows the type of `{name}`, so it gets small integers" for name in guessed]
        if member.access == "sequence":
            fields[0].text = writer.without_history(fields[0].text)
            # Whether two objects are one cannot be said to a port that is a command.
            plan["keeps_results"] = self._request["port"] is not None
            writer.sequence_class = member.owner if plan["keeps_results"] else None
            members = [each for each in members_of(self._module, member.name) if each.access in ON_OBJECT]
            fields.append(Field("calls", self._steps(writer, members, 1, MAX_STEPS)))
            called = {each["name"] for each in writer.classes.values() if each["kind"] == "step"}
            names = {each.name.rpartition(".")[2] for each in members}
            notes += [f"the sequences leave out {', '.join(sorted(names - called))}"] * bool(names - called)
        if not fields and parameters and not member.owner and all(each.kind in VARIADIC for each in parameters):
            raise Unsupported("it takes only *args or **kwargs, whose types are not known")
        written = [self._parameter_text(field, by_key.get(field.name)) for field in fields]
        # The body names the member, so that the server looks there for constants.
        defined = getattr(member.owner or member.target, "__name__", "")
        variables = self._annotations.as_written(member)[0] if member.name in self._request["readable"] else ""
        result = self._result_type(writer, member, plan) if self._request["for_scaffold"] else "_t.Any"
        head = f"def {STUB_FUNCTION}{variables}({', '.join(['*'] * bool(written) + written)}) -> {result}:"
        port = self._evidence.port_parameters(member)
        plan["defaults"] = {
            each.name: ascii(each.default)
            for position, each in enumerate(parameters)
            if is_literal(each.default) and not getattr(port and counterpart(port, position, each), "required", False)
        }
        return {
            "home": getattr(module_of(member.owner or member.target), "__name__", ""),
            "stub": "\n".join([*writer.definitions(), f"{head} {defined if defined.isidentifier() else '...'}", ""]),
            "plan": plan,
            "driven": [field.name for field in fields],
            "needs_stub": writer.corrections > 0,
            "examples": self._cases(member, writer, fields),
            "texts": [text.encode(errors="ignore").decode() for text in self._evidence.doctests.texts(member)],
            "notes": (differences(parameters, port) if port is not None else []) + notes,
        }

    def _parameter_text(self, field: Field, parameter: Optional[inspect.Parameter]) -> str:
        text, default = field.text, field.default
        if parameter and parameter.kind == parameter.VAR_KEYWORD:
            default = "{}"
        elif parameter and not default and is_literal(parameter.default):
            default = ascii(parameter.default)
        elif parameter and not default and parameter.default is not parameter.empty and self._request["port"]:
            text, default = f"_t.Union[_t.Literal[{LEFT_OUT!a}], {text}]", ascii(LEFT_OUT)
        return f"{field.name}: {text}{default and f' = {default}'}"

    def _result_type(self, writer: StubWriter, member: Member, plan: Plan) -> str:
        if member.owner:
            plan["owner"] = builder_of("constructor", member.owner)
        name = member.name.rpartition(".")[2]
        declared = self._annotations.result(member) or (RESULTS_OF_OPERATORS.get(name, Any), Scope())
        writer.needs_whole_unions = True
        try:
            return writer.write(member.owner if name == "__init__" else declared[0], declared[1], member.owner)
        except Unsupported:
            return "_t.Any"

    def _check(self, member: Member) -> list[inspect.Parameter]:
        """The member's parameters, if it can be driven at all."""
        port = self._request["port"]
        if port is not None and (name := self._port_side.name_of(member.name).rstrip("=")) not in port:
            raise Unsupported(f"the port has no `{name if name.partition('.')[0] in port else name.split('.')[0]}`")
        wanted = member.name in self._request["mentioned"] or member.name in self._request["readable"]
        if self._request["announces"] and not wanted:
            raise Unsupported("the port does not announce it")
        if self._request["for_scaffold"] and member.takes_object and member.owner and is_base(member.owner):
            raise Unsupported("its class is abstract, so its subclasses have it instead")
        if not member.access or (port is None and member.name.rpartition(".")[2] in ("__hash__", *COPIES)):
            raise Unsupported("this special method is not driven")
        parameters = member.parameters()
        if parameters is None:
            raise Unsupported("it has no signature")
        return parameters

    def _fields(self, writer: StubWriter, member: Member) -> list[Field]:
        """The parameters that can be generated. The others keep their defaults."""
        parameters = member.parameters() or []
        port = self._evidence.port_parameters(member)
        readable = member.name in self._request["readable"] and self._request["port"] is None
        types = self._evidence.types(member)
        written = self._annotations.as_written(member)[1] if member.name in self._request["readable"] else {}
        fields: list[Field] = []
        for position, parameter in enumerate(parameters):
            optional = parameter.default is not parameter.empty or parameter.kind in VARIADIC
            after_gap = (
                parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL) and len(fields) < position
            )
            lacking = port is not None and counterpart(port, position, parameter) is None
            if [member.name, parameter.name] in self._request["left_out"]:
                if not optional:
                    raise Unsupported(f"the config file leaves `{parameter.name}` at its default, but it has none")
                writer.corrections += 1
                continue
            if optional and (after_gap or lacking):
                continue
            if readable and parameter.name in self._request["readable"][member.name]:
                fields.append(Field(parameter.name, "None"))  # A port that is a command expects nothing else.
                continue
            corrections, classes = writer.corrections, len(writer.classes)
            failure = None
            try:
                if parameter.name not in types:
                    raise Unsupported("it has no annotation, and no example shows its type")
                text = self._write_type(writer, member, parameter, *types[parameter.name])
            except Unsupported as error:
                failure = error
            # The server reads more kinds of bounds from the source. But only a stub's classes can be a port's own.
            plain = writer.corrections == corrections and (readable or len(writer.classes) == classes)
            plain = plain and not self._evidence.configured_type(member, parameter.name)
            if plain and parameter.name in written:
                fields.append(Field(parameter.name, written[parameter.name][0], optional, written[parameter.name][1]))
            elif not failure:
                fields.append(Field(parameter.name, text, optional))
            elif readable or not optional:
                raise Unsupported(f"parameter `{parameter.name}`: {failure}")
        return fields

    def _write_type(
        self, writer: StubWriter, member: Member, parameter: inspect.Parameter, annotation: Any, scope: Scope
    ) -> str:
        if self._evidence.configured_type(member, parameter.name) and isinstance(scope.resolve(annotation), Unresolved):
            return str(annotation)  # It may use names that only the server knows, such as Ge.
        if parameter.kind == parameter.VAR_KEYWORD and (member.name not in self._request["readable"]):
            return self._write_keywords(writer, member, parameter.name, scope.resolve(annotation), scope)
        text = writer.write(annotation, scope, member.owner)
        if member.name.endswith((".__eq__", ".__ne__")) and self._request["port"] is not None:
            return f"_t.Union[{text}, None]"  # Any object may be compared for equality.
        if type(parameter.default).__name__ == "FieldInfo":  # Pydantic's Field, as a default.
            text = writer.annotated(text, (parameter.default,))
        if parameter.default is None and "None" not in text:
            return f"_t.Union[{text}, None]"
        if text == "_t.bool" and parameter.default is True:
            return "_t.Literal[True, False]"  # A finding shrinks toward the first.
        if parameter.kind == parameter.VAR_POSITIONAL:
            return f"_t.Annotated[_t.list[{text}], _t.MaxLen({3 if member.target is member.owner else 6})]"
        if parameter.kind == parameter.VAR_KEYWORD:
            return f"_t.dict[_t.Literal['A', 'B', 'XY'], {text}]"
        return text

    def _write_keywords(self, writer: StubWriter, member: Member, name: str, annotation: Any, scope: Scope) -> str:
        if "Unpack" in str(typing.get_origin(annotation)):
            return writer.write(typing.get_args(annotation)[0], scope, member.owner)
        if not (keys := self._evidence.keywords(member, name)):
            raise Unsupported("its keys are not known")
        mapping = f"_t.dict[_t.Literal[{', '.join(map(ascii, [*keys, 'other']))}], {writer.write(annotation, scope)}]"
        return f"_t.Annotated[{mapping}, _t.MaxLen(4)]"

    def _split_by_variable(self, writer: StubWriter, member: Member, fields: list[Field]) -> list[int]:
        """Makes each parameter that uses a constrained type variable a union, with one member for each constraint."""
        if not writer.constrained:
            return []
        variable = writer.constrained[0]
        variants = []
        for constraint in variable.__constraints__:
            writer.variables[variable] = constraint
            variants.append({each.name: each.text for each in self._fields(writer, member)})
        shared = []
        for index, field in enumerate(fields):
            texts = [variant.get(field.name, field.text) for variant in variants]
            if len(set(texts)) > 1:
                field.text = f"_t.Union[{', '.join(texts)}]"
                shared += [index] * (not field.optional)
        return shared if len(shared) > 1 else []

    def _steps(self, writer: StubWriter, members: list[Member], least: int, most: int) -> str:
        def write(member: Member) -> str:
            parameters = [(each.name, int(each.kind)) for each in self._check(member)]
            name = member.name.rpartition(".")[2]
            builder: Builder = {"kind": "step", "name": name, "access": member.access, "parameters": parameters}
            return writer.step(member, builder, self._fields(writer, member))

        steps = writer.union((each for each in members if each.name not in self._request["skipped"]), write)
        return f"_t.Annotated[_t.list[{steps}], _t.Len({least}, {most})]"

    def _constructor_fields(self, writer: StubWriter, member: Member) -> list[Field]:
        """Those of the constructor, and calls that fill the object."""
        fields = self._fields(writer, member)
        if member.owner and (fillers := self._evidence.fillers(member.name.partition(".")[0], member.owner)):
            with contextlib.suppress(Unsupported):
                fields.append(Field(HISTORY_KEY, self._steps(writer, fillers, 1, MAX_HISTORY), optional=True))
        return fields

    def _cases(self, member: Member, writer: StubWriter, fields: list[Field]) -> list[str]:
        """The examples that give every field a value, as cases. The server drops those that do not fit."""
        defaults = {each.name: LEFT_OUT for each in fields if each.optional} | literal_defaults(member)
        examples = self._evidence.examples(member)
        if member.takes_object and member.owner:  # Any object of the class is a start for any of its members.
            name = member.name.partition(".")[0]
            made = self._evidence.examples(constructor(name, member.owner))
            examples += [{SELF: {CLASS_KEY: name, **each}} for each in made]
        cases = []
        for values in ({**defaults, **example} for example in examples):
            for tagged in (writer.tagged, set()) if all(field.name in values for field in fields) else ():
                args = [_spelled(values[each.name], writer, set() if each.name == SELF else tagged) for each in fields]
                cases.append(json.dumps(encode(args)))
        return list(dict.fromkeys(cases))[: MAX_EXAMPLES * (1 + bool(writer.tagged))]


def _check_config(request: Request) -> None:
    """So that a mistake is one clear error, and not a fault of every case."""
    for key, text in [
        *(("normalize", each) for each in request["normalizers"]),
        *(("known", each) for each in request["known"]),
    ]:
        try:
            import_name(text) if key == "normalize" else ast.parse(text)
        except Exception as error:
            raise ValueError(f"the config file's {key} = {text!a}: {type(error).__name__}: {error}") from None


def _spelled(value: Any, writer: StubWriter, tagged: set[str]) -> Any:
    """An example's value, with only the arguments that the stub has, and only the `tagged` classes named."""
    if isinstance(value, (list, tuple)):
        return [_spelled(item, writer, tagged) for item in value]
    if not isinstance(value, dict):
        return value
    if name := value.get(CLASS_KEY) or value.get(CALL_KEY):
        keys = writer.field_names(name) - ({CLASS_KEY} if name not in tagged else set())
        value = {key: item for key, item in value.items() if key in keys}
    return {key: _spelled(item, writer, tagged) for key, item in value.items()}
