"""This machine's sandbox, for tests that run code."""

from functools import cache

import pytest

from dynaeval.errors import InputError
from dynaeval.sandbox import choose


def sandbox_or_skip():
    """The real sandbox. Where none works, skips the calling test with the reason."""
    found = _find()
    if isinstance(found, InputError):
        pytest.skip(str(found))
    return found


@cache
def _find():
    try:
        return choose()
    except InputError as error:
        return error
