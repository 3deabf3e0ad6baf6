"""What is written is read back, and nothing makes a reader crash. benchmarks/fuzz_files.py goes further."""

import csv
import io
import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dynaeval.errors import InputError
from dynaeval.files import Document, read_rows

seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)

_CELL = st.text("ab1é一😀 ,;|\t\n\"'#=", min_size=1, max_size=12).map(str.strip).filter(bool)
ROWS = st.lists(st.fixed_dictionaries({"source": _CELL, "reference": _CELL}), min_size=1, max_size=4)
_TEXT = st.text(st.characters(codec="utf-8"), max_size=8)
VALUES = st.recursive(
    st.booleans() | st.integers(-(10**20), 10**20) | st.floats(allow_nan=False, allow_infinity=False) | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT.filter("<<".__ne__), inner, max_size=3),
    max_leaves=8,
)
_PIECES = [*"a1 \n\t,;\"'\\[]{}#!?|>%\0", "- ", ": ", "&a ", "*a", "<<", "---", "source", "\\ud800", "\ufeff"]
JUNK = st.binary(max_size=30) | st.lists(st.sampled_from(_PIECES), max_size=20).map("".join).map(str.encode)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@seeded
@given(ROWS, st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_table_reads_back(folder, rows, separator, encoding):
    writer = csv.DictWriter(text := io.StringIO(), ["source", "reference"], delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    (folder / "a.csv").write_bytes(unicodedata.normalize("NFD", text.getvalue()).encode(encoding))
    assert [row.data for row in read_rows(folder / "a.csv", ["source", "reference"])] == rows


@seeded
@given(VALUES, st.sampled_from([None, 2, "\t"]))
def test_json_means_the_same_as_settings_and_as_a_row(folder, value, indent):
    (path := folder / "a.json").write_text(json.dumps({"value": [value]}, indent=indent))
    assert Document.read(path).data == {"value": [value]}
    assert read_rows(path, ["value"])[0].data == {"value": [value]}


@settings(seeded, max_examples=300)
@given(JUNK)
def test_junk_is_read_or_refused_by_name(folder, junk):
    for name, read in (("a.yaml", Document.read), ("a.csv", read_rows), ("a.jsonl", read_rows)):
        (folder / name).write_bytes(junk)
        try:
            read(folder / name)
        except InputError as error:
            assert name in str(error)
