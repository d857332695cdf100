"""Writes the tables of types that the runner reads."""


def T(kind, *items, class_name="", builtin="", keys=(), choices=()):
    """A type, with its parts in place of their indices."""
    named = {"class_name": class_name, "builtin": builtin, "keys": list(keys), "choices": list(choices)}
    return {"kind": kind, "items": items, **named}


def table(root):
    """`root` is the first."""
    types = [dict(root)]
    for each in types:
        first = len(types)
        types += map(dict, each["items"])
        each["items"] = list(range(first, len(types)))
    return types


def describe(name, **parameters):
    return {"name": name, "arguments": 0, "types": table(T("tuple", *parameters.values(), keys=parameters))}
