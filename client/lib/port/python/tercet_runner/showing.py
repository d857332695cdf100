"""Writes a case as lines of Python that can be pasted."""

from types import ModuleType
from typing import Any

from .building import CALL_KEY, CALLABLES, CLASS_KEY, COPIES, HISTORY_KEY, Side, bind, without_defaults
from .decoding import Decoder
from .descriptions import Builder, FunctionDescription, Parameter
from .sequences import target_of, with_objects


class _Source:
    """A value that prints as the expression that makes it."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


class _Writer(Side):
    """Gives each object's source in place of the object."""

    def __init__(self, module: ModuleType) -> None:
        super().__init__(module)
        self.lines: list[str] = []  # They make the objects that need more than an expression.

    def build(self, builder: Builder, value: Any) -> Any:
        kind = builder["kind"]
        if kind in ("dict", "step", "earlier"):
            return super().build(builder, value)
        if kind == "callable":
            return _Source(CALLABLES[value])
        if kind == "zone":
            return _Source(repr(super().build(builder, value)).replace("datetime.", ""))
        name = ".".join(filter(None, [builder["name"], builder.get("factory")]))
        if kind in ("enum", "flag"):
            return _Source(" | ".join(f"{name}.{each}" for each in value.split("|")) if value else f"{name}(0)")
        if not isinstance(value, dict):
            return _Source(f"{name}({', '.join(map(_literal, value))})")
        keywords = [(key, 3) for key in value if key not in (CLASS_KEY, CALL_KEY)]
        made = name + _arguments(builder.get("parameters", keywords), value)
        if not value.get(HISTORY_KEY):
            return _Source(made)
        variable = f"o{len(self.lines) or ''}"
        self.lines += [f"{variable} = {made}", *(_step(variable, *step) for step in value[HISTORY_KEY])]
        return _Source(variable)

    def convert(self, builtin: str, value: Any, *more: Any) -> Any:
        return _Source(f"{builtin}({', '.join(map(_literal, (value, *more)))})")


def show(side: Side, description: FunctionDescription, args: list[Any], counts: list[int]) -> list[str]:
    """`counts` is as Function.counts_of_objects."""
    writer = _Writer(side.module)
    calls = _calls(writer, description, args, counts)
    return writer.lines + calls


def _calls(writer: _Writer, description: FunctionDescription, args: list[Any], counts: list[int]) -> list[str]:
    plan = description["plan"]
    decoder = Decoder(writer, description["types"], plan["classes"])
    arguments = description["types"][description["arguments"]]
    values = dict(zip(arguments["keys"], map(decoder.decode, arguments["items"], args)))
    values = without_defaults(plan["parameters"], plan["defaults"], values)
    name = description["name"]
    if plan["access"] == "function":
        return [name.removesuffix(".__init__") + _arguments(plan["parameters"], values)]
    target = _literal(values.pop(arguments["keys"][0]))
    if plan["access"] != "sequence":
        return [_member(target, plan["access"], name.rpartition(".")[2], plan["parameters"][1:], values)]
    lines = [f"x = {target}"]
    counts = counts + (counts[-1:] or [1]) * (len(values["calls"]) + 1)
    for step, before, after in zip(values["calls"], counts, counts[1:]):
        objects = [_Source(f"x{i or ''}") for i in range(after)]
        line = _step(repr(target_of(step, objects[:before])), step.builder, with_objects(step.values, objects[:before]))
        lines.append(f"{objects[-1]} = {line}" if after > before else line)
    return lines


def _step(target: str, builder: Builder, values: dict[str, Any]) -> str:
    return _member(target, builder["access"], builder["name"], builder["parameters"], values)


def _member(target: str, access: str, name: str, parameters: list[Parameter], values: dict[str, Any]) -> str:
    if name == "__hash__" and values:
        return f"hash({target}) == hash({_literal(values['other'])})"
    if name.endswith("=") and values:
        return f"{target}.{name[:-1]} = {_literal(values[parameters[0][0]])}"
    if name in COPIES:
        return f"copy.{name.strip('_')}({target})" if "copy" in name else f"pickle.loads(pickle.dumps({target}))"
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
