import runpy

import pytest

from dynaeval.errors import InputError
from dynaeval.games import catalog
from dynaeval.testing.scaffold import scaffold


@pytest.mark.parametrize("yaml", [False, True])
def test_the_new_game_passes_its_own_tests(tmp_path, yaml):
    game, test = scaffold("word-ladder", tmp_path / "my gämes", yaml)
    assert (game.name, test.name) == (f"word_ladder.{'yaml' if yaml else 'py'}", "test_word_ladder.py")
    assert len(game.read_text().splitlines()) < 40
    tests = [value for name, value in runpy.run_path(test).items() if name.startswith("test_")]
    assert len(tests) >= 2
    for each in tests:
        each()


@pytest.mark.parametrize(
    ("name", "known_as"),
    [
        ("WordLadder", "word-ladder"),
        ("top 10", "top-10"),
        ("table", "table"),
        ("none", "none"),
        ("a.py", "a"),
    ],
)
def test_names_as_people_type_them(tmp_path, name, known_as):
    game, _ = scaffold(name, tmp_path, False)
    assert catalog.find(game.name, tmp_path).name == known_as


@pytest.mark.parametrize("name", ["", "../up", "2048", "a\nb", 'a"b', "x" * 61])
def test_other_names_are_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot name a game"):
        scaffold(name, tmp_path, False)
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten_or_half_written(tmp_path):
    (tmp_path / "test_mine.py").write_text("precious")
    with pytest.raises(InputError, match="exists already"):
        scaffold("mine", tmp_path, False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]
