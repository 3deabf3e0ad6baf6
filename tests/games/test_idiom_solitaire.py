import pytest

from dynaeval.errors import InputError
from dynaeval.games.idiom_solitaire import IdiomSolitaire
from dynaeval.testing import play

WORDS = ["一心一意", "意气风发", "发扬光大", "大公无私", "大材小用", "义无反顾", "顾全大局", "私心杂念"]


@pytest.fixture
def solitaire(tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(WORDS), "utf-8")

    def match(first, second, judge=None, opener="一心一意", retries=0, **parameters):
        game = IdiomSolitaire(dictionary="words.txt", **parameters)
        return play(
            game, first, second, judge=judge, item={"opener": opener}, folder=tmp_path, retries=retries
        )

    return match


def test_who_is_left_at_a_dead_end_loses_without_a_foul(solitaire):
    match = solitaire(["意气风发", "大材小用"], ["发扬光大"])
    assert (match.result.ending, match.scores("win"), match.scores("hits")) == ("dead-end", [1, 0], [2, 1])
    assert match.scores("foul_rate") == [0, 0]


def test_the_last_turn_brings_a_draw(solitaire):
    match = solitaire("意气风发", "发扬光大", max_turns=2)
    assert (match.result.ending, match.scores("win")) == ("draw", [0.5, 0.5])


@pytest.mark.parametrize(
    "reply",
    [
        "意氣風發",
        "「意气风发」。",
        "<answer>意气，风发！</answer>",
        "我接：意气风发",
        "**意气风发** (yì qì fēng fā)",
    ],
)
def test_an_idiom_however_it_is_written(solitaire, reply):
    match = solitaire(reply, "")
    assert match.scores("hits") == [1, 0]
    assert "The other player gave 意气风发." in match.seen_by("Player 2")


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ("一心一意", "has already been used"),
        ("发扬光大", "does not link to 意"),
        ("义无反顾", "does not link to 意"),
        ("意想不到", "is not an idiom in the game's dictionary"),
        ("意气风发 or 意想不到", "did not clearly give"),
        ("yi qi feng fa", "did not clearly give"),
    ],
)
def test_a_foul_is_explained_and_then_loses(solitaire, reply, told):
    match = solitaire(reply, "")
    assert (match.result.ending, match.scores("win")) == ("forfeit", [0, 1])
    assert told in match.seen_by("Player 1")


def test_pinyin_links_by_sound_whatever_the_tone(solitaire):
    match = solitaire("义无反顾", "顾全大局", link="pinyin")
    assert match.scores("hits") == [1, 1]
    assert 'pronounced "yi"' in match.seen_by("Player 1")


def test_extra_words_count(solitaire, tmp_path):
    (tmp_path / "more.txt").write_bytes("成语\r\n1. 意想不到\tyì xiǎng bú dào\t120\r\n".encode("utf-16"))
    assert solitaire("意想不到", "", extra_words=["more.txt"]).scores("win") == [1, 0]


@pytest.mark.parametrize(("verdict", "hits"), [("yes", 1), ("no", 0), ("", 0)])
def test_the_judge_hears_an_appeal_for_an_idiom_that_the_dictionary_lacks(solitaire, verdict, hits):
    assert solitaire("意想不到", "", judge=verdict).scores("hits")[0] == hits


def test_an_appeal_is_heard_once_and_never_for_a_broken_link(solitaire):
    assert solitaire("意想不到", "", judge=["no", "yes"], retries=2).scores("hits")[0] == 0
    assert solitaire("人山人海", "", judge="yes").seen_by("judge") == ""


def test_openers_that_decide_the_match_are_left_out(solitaire, tmp_path):
    (tmp_path / "openers.csv").write_text("Opener\n一心一意\n发扬光大\n顾全大局\n", "utf-8")
    dataset = IdiomSolitaire(dictionary="words.txt", dataset="openers.csv").load(tmp_path)
    assert [item.fields["opener"] for item in dataset.items] == ["一心一意"]
    assert "Left out 2 of 3 openers" in dataset.notes[0]


@pytest.mark.parametrize(
    ("text", "said"),
    [("一心一意 意气风发", "line 1: this looks like several idioms"), ("apple", "no Chinese")],
)
def test_a_wrong_word_list_is_refused(tmp_path, text, said):
    (tmp_path / "words.txt").write_text(text, "utf-8")
    with pytest.raises(InputError, match=said):
        IdiomSolitaire(dictionary="words.txt").load(tmp_path)


def test_every_starter_opener_is_fair(tmp_path):
    dataset = IdiomSolitaire(dataset="starter").load(tmp_path)
    assert len(dataset.items) == 40
    assert "model-written" in dataset.sources[0].credit
