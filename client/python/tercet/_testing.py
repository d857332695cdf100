"""For test suites."""

import functools
import os
from typing import Unpack

from tercet._clients import Client, local
from tercet._verify import Rule


@functools.cache
def _shared_client(process: int) -> Client:
    return Client() if os.environ.get("TERCET_SERVER") else local(model="none")


def assert_close(actual: object, expected: object, *, client: Client | None = None, **rule: Unpack[Rule]) -> None:
    """Raise an AssertionError that says where they differ.

    The order of the arguments, and the default preset, are those of numpy.testing.assert_allclose.
    With no `client`, it calls TERCET_SERVER, or else starts one private server for the process.
    """
    __tracebackhide__ = True
    rule.setdefault("preset", "numpy")
    found = (client or _shared_client(os.getpid())).verify(expected, actual, **rule)
    if not found:
        raise AssertionError(str(found))
