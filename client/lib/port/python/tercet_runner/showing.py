"""Writes a case as lines of Python that can be pasted."""

from typing import Any

from .building import CALL_KEY, CALLABLES, CLASS_KEY, Side, bind, without_defaults
from .decoding import Decoder
from .descriptions import Builder, FunctionDescription, Parameter


class _Source:
    """A value that prints as the expression that makes it."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


class _Writer(Side):
    """Gives each object's source in place of the object."""

    def build(self, builder: Builder, value: Any) -> Any:
        kind = builder["kind"]
        if kind in ("dict", "step"):
            return super().build(builder, value)
        if kind == "callable":
            return _Source(CALLABLES[value])
        name = builder["name"]
        if kind in ("enum", "flag"):
            return _Source(" | ".join(f"{name}.{each}" for each in value.split("|")) if value else f"{name}(0)")
        if not isinstance(value, dict):
            return _Source(f"{name}({', '.join(map(_literal, value))})")
        keywords = [(key, 3) for key in value if key not in (CLASS_KEY, CALL_KEY)]
        return _Source(name + _arguments(builder.get("parameters", keywords), value))

    def convert(self, builtin: str, value: Any, *more: Any) -> Any:
        return _Source(f"{builtin}({', '.join(map(_literal, (value, *more)))})")


def show(side: Side, description: FunctionDescription, args: list[Any]) -> list[str]:
    plan = description["plan"]
    decoder = Decoder(_Writer(side.module), description["types"], plan["classes"])
    arguments = description["types"][description["arguments"]]
    values = dict(zip(arguments["keys"], map(decoder.decode, arguments["items"], args)))
    values = without_defaults(plan["parameters"], plan["defaults"], values)
    name = description["name"]
    if plan["access"] == "function":
        return [name.removesuffix(".__init__") + _arguments(plan["parameters"], values)]
    target = _literal(values.pop(arguments["keys"][0]))
    if plan["access"] != "sequence":
        return [_member(target, plan["access"], name.rpartition(".")[2], plan["parameters"][1:], values)]
    steps = [_member("x", each["access"], each["name"], each["parameters"], given) for each, given in values["calls"]]
    return [f"x = {target}", *steps]


def _member(target: str, access: str, name: str, parameters: list[Parameter], values: dict[str, Any]) -> str:
    return f"{target}.{name}{'' if access == 'property' else _arguments(parameters, values)}"


def _arguments(parameters: list[Parameter], values: dict[str, Any]) -> str:
    positional, keywords = bind(parameters, values)
    return f"({', '.join([*map(_literal, positional), *(f'{k}={_literal(v)}' for k, v in keywords.items())])})"


def _literal(value: Any) -> str:
    """As ascii(), but NaN and the infinities can be read back."""
    if isinstance(value, float) and value - value != 0:
        return f"float('{value}')"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_literal(key)}: {_literal(item)}' for key, item in value.items())}}}"
    if type(value) not in (list, tuple, set) or not value:
        return ascii(value)
    items = ", ".join(map(_literal, value))
    if isinstance(value, tuple):
        return f"({items}{',' * (len(value) == 1)})"
    return f"[{items}]" if isinstance(value, list) else f"{{{items}}}"
