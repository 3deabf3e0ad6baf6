from pathlib import Path

import pytest
import sacrebleu
from pydantic import ValidationError

from dynaeval.errors import InputError
from dynaeval.games.translation import Translation
from dynaeval.testing import play

FRENCH = {"source": "The cat sleeps on the red sofa.", "reference": "Le chat dort sur le canapé rouge."}
ROUGH = "Le chat dort sur le sofa rouge."


def translate(*players, item=FRENCH, pair="en-fr", rounds=1):
    return play(Translation(dataset="starter", pair=pair, rounds=rounds), *players, item=item)


def chrf(text):
    return sacrebleu.sentence_chrf(text, [FRENCH["reference"]]).score


def test_the_translator_is_scored_on_the_draft_and_the_proofreader_on_the_last_text():
    match = translate(ROUGH, ["Le chat.", FRENCH["reference"]], rounds=2)
    draft = sacrebleu.corpus_bleu([ROUGH], [[FRENCH["reference"]]]).score
    assert match.scores("bleu") == pytest.approx([draft, 100])
    assert match.scores("gain") == [None, pytest.approx(100 - chrf(ROUGH))]
    assert match.result.seats[1].rounds["gain"] == pytest.approx([chrf(ROUGH), chrf("Le chat."), 100])


def test_no_seat_sees_the_reference():
    match = translate(ROUGH, "bot/copy")
    assert "canapé" not in match.seen_by("Player 1") + match.seen_by("Player 2")
    assert f"> {ROUGH}" in match.seen_by("Player 2")
    assert match.scores("gain")[1] == 0


@pytest.mark.parametrize("pair", ["en-zh", "en-zh-CN", "EN_ZH", "English-Chinese"])
def test_chinese_is_split_into_characters_and_the_tokenizer_is_named(pair):
    item = {"source": "The weather is awful today.", "reference": "今天的天气非常差"}
    assert (
        round(translate("今天的天气非常好", "bot/copy", item=item, pair=pair).scores("bleu")[0], 2) == 84.09
    )
    assert "tok:zh" in " ".join(Translation(dataset="starter", pair=pair).load(Path()).notes)


def test_quote_marks_copied_from_the_referee_cost_nothing():
    assert translate(f"{ROUGH}\n\nFin.", f"> {ROUGH}\n>\n> Fin.").scores("gain")[1] == 0
    assert translate(ROUGH, f"> {ROUGH}\nFin.").scores("chrf")[1] == pytest.approx(chrf(f"> {ROUGH}\nFin."))


def test_blanking_never_touches_the_scored_text():
    item = {"source": "A machine wrote this.", "reference": "Je suis ChatGPT, et voici mon texte."}
    assert translate(item["reference"], "Rien.", item=item).scores("bleu")[0] == pytest.approx(100)
    signed = f"{ROUGH} As Claude, I am done."
    match = translate(signed, "Rien.")
    assert "Claude" not in match.seen_by("Player 2")
    assert match.scores("chrf")[0] == pytest.approx(chrf(signed))


def test_a_forfeit_scores_nothing_and_gives_no_windfall():
    match = translate("", FRENCH["reference"])
    assert (match.scores("bleu")[0], match.scores("gain")[1]) == (0, None)
    match = translate(ROUGH, "")
    assert match.scores("chrf") == pytest.approx([chrf(ROUGH), 0])
    assert match.scores("gain")[1] == pytest.approx(-chrf(ROUGH))


def test_a_wordy_model_cannot_raise_its_corpus_bleu_by_forfeiting():
    def corpus(*replies):
        counts = [translate(reply, "Rien.").result.seats[0].counts["bleu"] for reply in replies]
        said, wanted, *grams = map(sum, zip(*counts, strict=True))
        return sacrebleu.BLEU.compute_bleu(grams[:4], grams[4:], said, wanted).score

    wordy = f"{ROUGH} Oui, il y dort vraiment très bien, et depuis longtemps."
    assert corpus(wordy, "") < corpus(wordy) * 0.8


@pytest.mark.parametrize(
    ("typed", "pair"),
    [("no-en", "no-en"), ("de → en", "de-en"), ("pt_br-en", "pt-BR-en"), ("en-fr-CA", "en-fr-CA")],
)
def test_pairs_as_people_type_them(typed, pair):
    assert Translation(pair=typed).pair == pair


@pytest.mark.parametrize("typed", ["en", "en-en", "en-cn", ""])
def test_other_pairs_are_refused(typed):
    with pytest.raises(ValidationError, match="two different languages"):
        Translation(pair=typed)


def test_a_file_in_another_script_than_the_pairs_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("source,reference\nHello.,你好。\n", "utf-8")
    assert len(Translation(dataset="a.csv").load(tmp_path).items) == 1
    with pytest.raises(InputError, match="do not look like French"):
        Translation(dataset="a.csv", pair="en-fr").load(tmp_path)
    with pytest.raises(InputError, match="has only en, zh, fr, de"):
        Translation(pair="en-ja").load(tmp_path)
