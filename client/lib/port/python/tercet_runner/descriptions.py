"""The first line of input, which tells the runner what to do."""

from typing import Literal, TypedDict


class ValueType(TypedDict):
    """As tercet.v1.ValueType."""

    kind: str  # A tercet.v1.ValueKind in lower case, such as "int", "list" or "record".
    class_name: str  # A key of Plan.classes, or the module's own class, or "".
    builtin: str  # Another class that the kind does not imply, such as "collections.deque", or "".
    items: list[int]  # The types of its parts, as indices into the function's table.
    keys: list[str]  # The names of its parts.
    choices: list[str]  # The values of a "choice", as JSON.


# A parameter's name, and its inspect.Parameter.kind as a number.
Parameter = tuple[str, int]


class Builder(TypedDict, total=False):
    """How the values of one of a stub's classes become Python's."""

    # "dict" stays as it is. "step" is one call of a sequence, and "earlier" one of its objects.
    kind: Literal["enum", "flag", "callable", "zone", "dict", "fields", "constructor", "step", "earlier"]
    module: str
    name: str  # The class's name within `module`, or the step's member.
    parameters: list[Parameter]  # Of a "constructor" or a "step".
    defaults: dict[str, str]  # As JSON, for those of the parameters that have plain ones.
    observed: str  # How an object is compared. See encoding.observed_as.
    factory: str  # The class method that a "constructor" calls, if it does not call the class.
    access: str  # Of a "step", as in Plan.


class Plan(TypedDict, total=False):
    """How to call something that the interpreter has described."""

    # "function" also covers constructors, and static and class methods. "sequence" is a list of calls on one object.
    access: str  # "function", "method", "property", "operator" or "sequence".
    parameters: list[Parameter]  # All of them. Those that a case lacks keep their defaults.
    defaults: dict[str, str]  # The ascii() of each default that both sides have.
    classes: dict[str, Builder]
    owner: Builder  # For a scaffold: the class that it is a member of.
    same_variant: list[int]  # The arguments that share a constrained type variable.
    keeps_results: bool  # A sequence uses the objects of its class that its calls return.
    normalize: str  # The dotted name of a function that is applied to results.
    known: str  # An expression of the parameters, which is true for cases that are known to differ.


class FunctionDescription(TypedDict, total=False):
    name: str
    types: list[ValueType]
    arguments: int  # The index of a "tuple" with one part for each parameter.
    plan: Plan  # Absent if the server read the types from the source.
    readable: bool  # The server could drive it from the source alone.
    guarded: bool


class Settings(TypedDict, total=False):
    role: Literal["reference", "port", "describe"]
    importable: bool  # The module is given by its dotted name, and not as a file.
    import_folders: list[str]  # Imports search these first. "" is the working folder.
    source_folders: list[str]  # Importing by name searches these last, since an installed copy may have built parts.
    confined_to: str  # Unless this is "", a module that is given by its name must be under this folder.
    functions: list[FunctionDescription]
    port_names: dict[str, str]  # For the port: its name for each function or class that has another.
    both_in_python: bool  # The port is a module, so both sides can cut long iterators alike.
    reference_package: str
    compare_errors: bool
    case_seconds: float
    scratch: str  # The folder in which guarded code may write.
