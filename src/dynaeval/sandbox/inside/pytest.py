"""What tests get when they import pytest: `raises` and `approx`."""

import re


class raises:
    def __init__(
        self, expected: type[BaseException] | tuple[type[BaseException], ...], *, match: str = ""
    ) -> None:
        self._expected, self._match = expected, match

    def __enter__(self) -> "raises":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is None:
            raise AssertionError(f"did not raise {getattr(self._expected, '__name__', self._expected)}")
        if not isinstance(error, self._expected):
            return False
        if not re.search(self._match, str(error)):
            raise AssertionError(f"{str(error)!r} does not match {self._match!r}")
        self.type, self.value = kind, error
        return True


class approx:
    def __init__(self, expected: object, rel: float | None = None, abs: float | None = None) -> None:
        self._expected = expected
        self._rel = rel if rel is not None else 1e-6 if abs is None else 0
        self._abs = 1e-12 if abs is None else abs

    def __eq__(self, actual: object) -> bool:
        return self._near(actual, self._expected)

    def __repr__(self) -> str:
        return f"approx({self._expected!r})"

    def _near(self, actual: object, expected: object) -> bool:
        match actual, expected:
            case (dict() as got, dict() as wanted):
                return got.keys() == wanted.keys() and all(self._near(got[key], wanted[key]) for key in got)
            case ([*parts], [*others]):
                return len(parts) == len(others) and all(map(self._near, parts, others))
            case (int(a) | float(a), int(b) | float(b)):
                return a == b or abs(a - b) <= max(self._rel * abs(b), self._abs) < float("inf")
        return actual == expected
