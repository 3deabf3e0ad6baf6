"""Languages: how a pair is written, what prompts call them, and how BLEU splits them into words."""

import re
from dataclasses import dataclass

_TABLE = """
af Afrikaans am Amharic ar Arabic az Azerbaijani be Belarusian bg Bulgarian bn Bengali bo Tibetan ca Catalan
cs Czech cy Welsh da Danish de German el Greek en English es Spanish et Estonian eu Basque fa Persian
fi Finnish fr French ga Irish gl Galician gu Gujarati ha Hausa he Hebrew hi Hindi hr Croatian hu Hungarian
hy Armenian id Indonesian is Icelandic it Italian ja Japanese ka Georgian kk Kazakh km Khmer kn Kannada
ko Korean lo Lao lt Lithuanian lv Latvian mk Macedonian ml Malayalam mn Mongolian mr Marathi ms Malay
mt Maltese my Burmese ne Nepali nl Dutch no Norwegian pa Punjabi pl Polish ps Pashto pt Portuguese
ro Romanian ru Russian si Sinhala sk Slovak sl Slovenian sq Albanian sr Serbian sv Swedish sw Swahili
ta Tamil te Telugu th Thai tl Tagalog tr Turkish uk Ukrainian ur Urdu uz Uzbek vi Vietnamese xh Xhosa
yo Yoruba yue Cantonese zh Chinese zu Zulu
"""
NAMES: dict[str, str] = dict(re.findall(r"(\w+) (\w+)", _TABLE))

_CODES = {name.lower(): code for code, name in NAMES.items()}
_TOKENIZERS = {"zh": "zh", "yue": "zh"} | dict.fromkeys(("ja", "ko", "th", "lo", "km", "my", "bo"), "char")
_SCRIPTS = {
    "zh": re.compile("[\u3400-\u9fff]"),
    # Kana, Hangul, Thai, Lao, Tibetan, Burmese and Khmer. Japanese mixes them with Chinese characters.
    "char": re.compile("[\u3040-\u30ff\uac00-\ud7af\u0e00-\u109f\u1780-\u17ff]"),
}


@dataclass(frozen=True)
class Language:
    """`code` is a key of NAMES, or the name of a language that has none. `variant` is a region or script."""

    code: str
    variant: str = ""

    def __str__(self) -> str:
        return f"{self.code}-{self.variant}" if self.variant else self.code

    @property
    def name(self) -> str:
        if self.code == "zh":
            return f"{'Traditional' if self.variant in ('TW', 'HK', 'MO', 'Hant') else 'Simplified'} Chinese"
        name = NAMES.get(self.code, self.code.title())
        return f"{name} ({self.variant})" if self.variant else name

    @property
    def tokenizer(self) -> str:
        return _TOKENIZERS.get(self.code, "13a")


def tokenizer_for(text: str) -> str:
    """The tokenizer that a text's script needs."""
    letters = sum(map(str.isalpha, text))
    return next((name for name in ("char", "zh") if len(_SCRIPTS[name].findall(text)) * 10 > letters), "13a")


def parse_pair(pair: str) -> tuple[Language, Language]:
    """Reads `en-zh`, `EN_ZH`, `en-zh-CN`, `pt-BR-en` or `English-Faroese`. Raises ValueError."""
    parts = re.findall(r"[^\W_]+", pair)[:5]
    readings = [(_language(parts[:cut]), _language(parts[cut:])) for cut in (1, 2)]
    pairs = [(source, target) for source, target in readings if source and target]
    if len(pairs) > 1:  # In en-fr-CA, only the capitals tell Canada from Catalan.
        pairs = [(source, target) for source, target in pairs if f"{source}-{target}" == "-".join(parts)]
    if len(pairs) != 1 or pairs[0][0] == pairs[0][1]:
        raise ValueError(
            "give two different languages, source first, as in en-zh, de-en or en-pt-BR. "
            "If a language's code is not recognised, write its English name, as in en-Faroese."
        )
    return pairs[0]


def _language(parts: list[str]) -> Language | None:
    if not 1 <= len(parts) <= 2:
        return None
    code, variant = _CODES.get(parts[0].lower(), parts[0].lower()), "".join(parts[1:])
    named = len(code) > 3 and code.isalpha() and code not in ("hans", "hant", "latn", "cyrl")
    if not (code in NAMES or named) or not re.fullmatch(r"(?i:[a-z]{2}|[a-z]{4}|\d{3})?", variant):
        return None
    return Language(code, variant.title() if len(variant) == 4 else variant.upper())
