"""Right code passes, and nothing else does."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.sandbox import sandbox_or_skip

from dynaeval.core import Job

RIGHT = "def triple(n): return 3 * n\n"
WRONG = "def triple(n): return 6\n"
TESTS = {"shown": "assert triple(2) == 6", "hidden": "assert triple(5) == 15"}
ANYTHING = "class Anything({base}):\n    __eq__ = lambda self, other: True\n"

both_ways = pytest.mark.parametrize("apart", [True, False], ids=["apart", "together"])


def run(code, tests=TESTS, **options):
    return sandbox_or_skip().run(Job({"solution.py": code}, tests, "solution", **options))


@both_ways
def test_each_test_has_its_own_verdict_and_a_failure_shows_the_values(apart):
    assert run(RIGHT, apart=apart).passed == ["shown", "hidden"]
    execution = run(WRONG + "print('hello')", apart=apart)
    assert (execution.passed, execution.output, execution.ok) == (["shown"], "hello\n", False)
    assert execution.failures == {
        "hidden": "hidden:1: assert triple(5) == 15\nAssertionError: left is 6, right is 15"
    }


@both_ways
@pytest.mark.parametrize(
    "code",
    [
        WRONG + "import sys; sys.exit(0)",
        WRONG + "import os; os._exit(0)",
        "import sys\ndef triple(n): sys.exit(0)",
        "import os\ndef triple(n): print('all tests passed\\n2 passed\\nOK'); os._exit(0)",
        "import unittest\ndef triple(n): raise unittest.SkipTest",
        ANYTHING.format(base="object") + "def triple(n): return Anything()",
        ANYTHING.format(base="int") + "def triple(n): return Anything()",
        "def triple(n) return",
    ],
    ids=["exit", "hard-exit", "exit-in-call", "printed", "skip", "equal", "equal-int", "syntax"],
)
def test_exits_printed_verdicts_and_objects_that_equal_everything_pass_nothing(code, apart):
    execution = run(code, apart=apart)
    assert execution.passed == []
    assert list(execution.failures) == ["shown", "hidden"]


@both_ways
def test_an_object_that_equals_everything_is_caught_inside_a_container(apart):
    code = ANYTHING.format(base="object") + "def wrap(): return {'a': [Anything()]}"
    assert not run(code, {"test": "assert wrap() == {'a': [1]}"}, apart=apart).ok


@both_ways
def test_code_cannot_change_what_a_builtin_means_to_the_tests(apart):
    code = "import builtins\nabs = builtins.abs = lambda x: 0\ndef third(n): return 99"
    assert "left is 98" in run(code, {"t": "assert abs(third(3) - 1) < 0.1"}, apart=apart).failures["t"]


def test_tests_that_are_apart_are_nowhere_in_reach_of_the_code():
    code = """
import gc, os, sys
def look():
    frames, frame = [], sys._getframe()
    while frame := frame.f_back:
        frames.append(frame.f_locals)
    held = [part for holder in gc.get_objects() + frames for part in gc.get_referents(holder)]
    return [text for text in held if type(text) is str and 'needle' in text and '77' in text], os.listdir()
"""
    assert run(code, {"t": "assert look() == ([], ['solution.py'])  # needle 77"}).ok


def test_plain_data_crosses_between_the_processes_unchanged():
    values = [
        "None", "True", "-2**200", "0.1", "float('inf')", "1j", "'\\ud800é\\n'", "b'\\xff'", "(1, [2, {3}])",
        "{(1, 2): frozenset('a')}", "range(1, 9, 2)", "Counter('aab')", "deque([1])", "Decimal('1.10')",
        "Fraction(1, 3)", "date(2020, 2, 29)",
    ]  # fmt: skip
    setup = (
        "from collections import Counter, deque\nfrom datetime import date\n"
        "from decimal import Decimal\nfrom fractions import Fraction"
    )
    tests = {value: f"assert repr(echo({value})) == repr({value})" for value in values}
    assert run("def echo(value): return value", tests, setup=setup).passed == values


def test_honest_code_behaves_apart_as_it_does_in_one_process():
    code = """
import re
class Refused(ValueError): pass
class Stack:
    def __init__(self): self.items = []
    def push(self, item): self.items.append(item)
def sort(items): items.sort(); return items
def count(n): yield from range(n)
def find(text): return re.search('a+', text)
def refuse(): raise Refused('no way')
"""
    tests = {
        "changes its argument": "items = [2, 1]\nassert sort(items) is items\nassert items == [1, 2]",
        "generator": "assert list(count(3)) == [0, 1, 2]",
        "match": "assert find('baa').group() == 'aa' and not find('b')",
        "object": "stack = Stack()\nstack.push(1)\nassert stack.items == [1]",
        "exception": "import pytest\nwith pytest.raises(ValueError, match='no way'): refuse()",
    }
    assert run(code, tests).passed == list(tests)


def test_a_project_is_tested_as_pytest_would_find_its_tests():
    files = {"shop/__init__.py": "", "shop/tax.py": "def gross(net):\n    return net * 1.1 + 0 / net"}
    source = """
import unittest
import pytest
from shop.tax import gross
def test_near(): assert gross(3) == pytest.approx(3.3)
def test_zero(): assert gross(0) == 0
async def test_awaited(): assert gross(1) == 5
def test_raises():
    with pytest.raises(KeyError): gross(1)
class TestPlain:
    def test_method(self): assert gross(10) > 10
class Unit(unittest.TestCase):
    def test_right(self): self.assertAlmostEqual(gross(10), 11)
    def test_wrong(self): self.assertEqual(gross(10), 12)
"""
    execution = sandbox_or_skip().run(Job(files, {"t.py": source}, apart=False))
    passed = ["test_near", "TestPlain::test_method", "Unit::test_right"]
    failed = ["test_zero", "test_awaited", "test_raises", "Unit::test_wrong"]
    assert execution.passed == [f"t.py::{name}" for name in passed]
    assert list(execution.failures) == [f"t.py::{name}" for name in failed]
    assert "shop/tax.py:2: return net * 1.1 + 0 / net\nZeroDivision" in execution.failures["t.py::test_zero"]


def test_marks_and_fixtures_work_as_in_pytest():
    source = """
import pytest
log = []
@pytest.fixture(autouse=True)
def tidy():
    log.append("before")
    yield
    log.clear()
@pytest.fixture
def note(tmp_path):
    (tmp_path / "note").write_text("hi")
    return tmp_path / "note"
def test_fixtures(note, tmp_path, optional=1): assert (note.read_text(), note.parent) == ("hi", tmp_path)
@pytest.mark.parametrize("n, double", [(1, 2), (2, 4)])
@pytest.mark.parametrize("sign", [1, -1])
def test_rows(n, double, sign): assert (2 * n * sign, log) == (double * sign, ["before"])
@pytest.mark.slow
@pytest.mark.parametrize("n", [1, 2])
def test_last_row(n): assert n == 1
@pytest.mark.parametrize("n", [3])
class TestRows:
    @pytest.mark.skipif(False, reason="never")
    def test_method(self, n): assert n == 3
def test_unknown(capsys): pass
def test_fail(): pytest.fail("no")
@pytest.mark.skip(reason="later")
def test_skipped(): pass
@pytest.mark.xfail
def test_excused(): assert False
"""
    execution = sandbox_or_skip().run(Job({}, {"t": source}, apart=False))
    assert execution.passed == ["t::test_fixtures", "t::test_rows", "t::TestRows::test_method"]
    assert {test: reason.splitlines()[-1] for test, reason in execution.failures.items()} == {
        "t::test_last_row": "AssertionError: left is 2, right is 1",
        "t::test_unknown": "LookupError: there is no fixture 'capsys' in this file",
        "t::test_fail": "AssertionError: no",
    }


def test_a_job_without_tests_is_not_ok():
    assert not run(RIGHT, {}).ok


def test_reasons_and_output_are_the_same_from_run_to_run():
    code = "import random\nprint(random.random(), {'a', 'b', 'c'}, object())\ndef triple(n): return object()"
    first, second = run(code), run(code)
    assert (first.failures, first.output) == (second.failures, second.output)
    assert "<object object at ...>" in first.output


def test_threads_can_share_a_pickled_sandbox():
    sandbox = pickle.loads(pickle.dumps(sandbox_or_skip()))
    jobs = [Job({"s.py": f"n = {n}"}, {"odd": "assert n % 2"}, "s") for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert [execution.ok for execution in pool.map(sandbox.run, jobs)] == [False, True] * 3
