"""Task files, as users save them and as MBPP and HumanEval publish them."""

import csv
import io
import json
import os
from pathlib import Path

import pytest
from support.play import play, scores
from support.sandbox import sandbox_or_skip

from dynaeval.errors import InputError
from dynaeval.games.code_review import CodeReview

TESTS = ["assert greet('Zoë') == 'Hi; Zoë'", "assert greet('') == 'Hi; '"]
ROW = {"id": "007", "prompt": "Write greet(name).", "code": 'def greet(name):\n    return "Hi; " + name'}


def load(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return CodeReview(dataset=name).load(folder).items


def as_json(**changes):
    return json.dumps(ROW | {"test_list": TESTS} | changes)


def as_csv(cell=None, header=(*ROW, "test_list"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, [*ROW.values(), cell or json.dumps(TESTS)]])
    return text.getvalue()


FORMS = {
    "array.json": f"[{as_json()}]",
    "bom-crlf.jsonl": f"\ufeff\r\n{as_json()}\r\n\r\n",
    "extra-field.jsonl": as_json(author="someone"),
    "text-for-prompt.jsonl": as_json().replace('"prompt"', '"text"'),
    "plain.csv": as_csv(),
    "python-list.csv": as_csv(repr(TESTS)),
    "bom.csv": "\ufeff" + as_csv(),
    "crlf-in-cells.csv": as_csv(lineterminator="\n").replace("\n", "\r\n"),
    "semicolons.csv": as_csv(delimiter=";"),
    "tabs-utf16.tsv": as_csv(delimiter="\t").encode("utf-16"),
    "header-case.csv": as_csv(header=("ID", "Prompt", " Code", "Test List")),
    "title-and-empty-rows.csv": f"My tasks,,,\r\n,,,\r\n{as_csv()},,,\r\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name):
    (clean,) = load(tmp_path, "clean.jsonl", as_json())
    assert (clean.id, clean.fields["entry"], clean.fields["example"]) == ("007", "greet", TESTS[0])
    assert load(tmp_path, name, FORMS[name]) == [clean]


def test_a_cell_may_hold_one_assert_a_line(tmp_path):
    (item,) = load(tmp_path, "tasks.csv", as_csv("\n".join(TESTS)))
    drafts = {ROW["code"]: 1, "def greet(name): return 'Hi; Zoë'": 0}
    for draft, passes in drafts.items():
        match = play(CodeReview(rounds=1), draft, None, sandbox=sandbox_or_skip(), item=item)
        assert scores(match, "pass")[0] == passes


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"test_list": []}, "there are no tests"),
        ({"test_list": None}, "there are no tests"),
        ({"test_list": ["greet('a') == 'b'", "# assert greet('')"]}, "there are no tests"),
        ({"test_list": TESTS[:1]}, "no test of 'greet' is hidden"),
        ({"test_list": TESTS[:1] * 2}, "no test of 'greet' is hidden"),
        ({"prompt": "greet('') and greet(\"Zoë\") greet."}, "no test of 'greet' is hidden"),
        ({"test_list": [TESTS[0], f"def verify():\n    {TESTS[1]}"]}, "'def verify():' would never run"),
        ({"test_list": [TESTS[0], f"if __name__ == '__main__':\n    {TESTS[1]}"]}, "would never run"),
        ({"test_list": [TESTS[0], "assert greet(“a”)"]}, "a test is not valid Python"),
        ({"test_list": ["assert other(1)", "assert other(2)"]}, "entry_point"),
        ({"test_list": [1, 2]}, "test_list"),
        ({"code": "def greet(:"}, "the reference solution is not valid Python"),
        ({"code": ""}, "Add 'code'"),
        ({"prompt": " "}, "Add 'prompt'"),
    ],
)
def test_a_task_that_cannot_grade_is_refused_with_its_line(tmp_path, changes, complaint):
    with pytest.raises(InputError, match=r"tasks\.jsonl, line 2") as refusal:
        load(tmp_path, "tasks.jsonl", as_json(id="sound") + "\n" + as_json(**changes))
    assert complaint in str(refusal.value)


@pytest.mark.skipif(not os.environ.get("DYNAEVAL_DATA"), reason="DYNAEVAL_DATA names no folder of data.")
@pytest.mark.parametrize(
    ("dataset", "size", "awkward"),
    [
        ("mbpp", 257, ["56", "82"]),
        ("mbpp-full", 500, ["37", "349", "367"]),
        ("humaneval", 164, [f"HumanEval/{number}" for number in (10, 32, 34, 38, 50, 53, 72)]),
    ],
)
def test_public_tasks_load_and_the_awkward_ones_pass(dataset, size, awkward):
    """benchmarks/reference_solutions.py plays all of them."""
    game = CodeReview(dataset=dataset, rounds=1)
    items = {item.id: item for item in game.load(Path()).items}
    assert len(items) == size
    for item in map(items.__getitem__, awkward):
        draft = f"```python\n{item.fields['reference']}\n```"
        assert scores(play(game, draft, None, sandbox=sandbox_or_skip(), item=item), "pass")[0] == 1, item.id
