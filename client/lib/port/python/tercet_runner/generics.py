"""Binds the type variables of a generic class."""

import typing
from typing import Any

Bindings = dict[Any, Any]


def inherited_bindings(made: type) -> Bindings:
    """Such as K = str, for `class Words(Table[str, V])`."""
    bindings: Bindings = {}
    for base in (base for each in made.__mro__ for base in vars(each).get("__orig_bases__", ())):
        variables = getattr(typing.get_origin(base), "__parameters__", ())
        for variable, argument in zip(variables, typing.get_args(base)):
            if (value := substitute(argument, bindings)) is not variable:
                bindings.setdefault(variable, value)
    return bindings


def is_open(annotation: Any) -> bool:
    """Whether it is a type variable that says nothing of its values."""
    return isinstance(annotation, typing.TypeVar) and not (annotation.__bound__ or annotation.__constraints__)


def substitute(annotation: Any, bindings: Bindings) -> Any:
    if isinstance(annotation, typing.TypeVar):
        return bindings.get(annotation, annotation)
    variables = getattr(annotation, "__parameters__", ()) if typing.get_origin(annotation) else ()
    if not any(each in bindings for each in variables):
        return annotation
    try:
        return annotation[tuple(bindings.get(each, each) for each in variables)]
    except TypeError:  # Such as one with a ParamSpec.
        return annotation
