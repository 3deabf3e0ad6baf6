"""Hashes and random streams that are the same on every machine and in every process."""

from hashlib import blake2b
from random import Random

from pydantic_core import to_json


def digest(*parts: object) -> str:
    """A short hash of plain data."""
    return blake2b(to_json(parts), digest_size=10).hexdigest()


def derive(*parts: object) -> int:
    """A seed that depends on `parts` alone."""
    return int(digest(*parts)[:12], 16)


def stream(*parts: object) -> Random:
    """A random stream of its own, so that a draw from it moves no other."""
    return Random(derive(*parts))
