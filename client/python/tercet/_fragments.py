"""Cuts a large message into fragments, and joins them. The rule is in tercet/v1/execution.proto."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.message import Message

MESSAGE_BYTES = 1 << 20
_SMALL_BYTES = 16 << 10


def _is_repeated(value: Any) -> bool:
    return not isinstance(value, bytes | str | int | float | Message)


def _take_large(message: Any) -> Iterator[dict[str, Any]]:
    """Empties the large fields, and gives their content a part at a time."""
    for field, value in message.ListFields():
        if isinstance(value, Message):
            yield from ({field.name: part} for part in _take_large(value))
        elif isinstance(value, bytes | str) and len(value) > _SMALL_BYTES:
            setattr(message, field.name, value[:0])
            step = MESSAGE_BYTES // (1 if isinstance(value, bytes) else 4)
            yield from ({field.name: value[at : at + step]} for at in range(0, len(value), step))
        elif _is_repeated(value):
            group: list[Any] = []
            size = 0
            for item in value:
                size += 8 + (item.ByteSize() if isinstance(item, Message) else len(str(item)))
                group.append(item)
                if size >= MESSAGE_BYTES:
                    yield {field.name: group}
                    group, size = [], 0
            yield {field.name: group}
            message.ClearField(field.name)


def split(message: Any) -> Iterator[Any]:
    """Gives just the message if it is small. It leaves the message as it is."""
    if message.ByteSize() <= MESSAGE_BYTES or not hasattr(message, "continued"):
        yield message
        return
    rest = type(message)()
    rest.CopyFrom(message)
    for fields in _take_large(rest):
        yield type(message)(**fields, continued=True)
    yield rest


def join(fragments: list[Any]) -> Any:
    if len(fragments) == 1:
        return fragments[0]
    whole = type(fragments[0])()
    parts: dict[str, list[Any]] = {}
    for fragment in fragments:
        for field, value in fragment.ListFields():
            parts.setdefault(field.name, []).append(value)
    parts.pop("continued", None)
    for name, values in parts.items():
        if isinstance(values[0], Message):
            getattr(whole, name).CopyFrom(join(values))
        elif _is_repeated(values[0]):
            for value in values:
                getattr(whole, name).extend(value)
        else:
            setattr(whole, name, values[0][:0].join(values) if isinstance(values[0], bytes | str) else values[0])
    return whole
