"""Where keys come from, and how they are kept out of everything that is stored or shown."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from io import StringIO
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from dynaeval.errors import InputError
from dynaeval.files import read_text

HIDDEN = "[hidden]"

# Any other part of a URL's query may be a key.
_PUBLIC_QUERY = frozenset({"api-version", "api_version", "version", "model", "deployment", "region"})
_MAX_ENV_BYTES = 1_000_000


def load_env(folder: Path) -> None:
    """Reads `.env` in the folder, then in the working directory. A variable that is set stays as it is."""
    for path in (folder / ".env", Path(".env")):
        if path.is_file():
            from dotenv import load_dotenv

            load_dotenv(stream=StringIO(read_text(path, _MAX_ENV_BYTES)))


def check_variable(name: str) -> str:
    """The name of a variable. The error does not repeat it, because it is probably a key."""
    random = any(
        len(word) >= 16 and not (word.isalpha() and (word.isupper() or word.islower()))
        for word in name.split("_")
    )
    if random or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError(
            "Give the name of an environment variable, such as MY_API_KEY, never the key itself. "
            "Set that variable in your shell or in a .env file."
        )
    return name


def is_set(name: str) -> bool:
    return bool(os.environ.get(name, "").strip())


def read_variable(name: str, needed_by: str) -> str:
    """The value of a variable that must be set, and fit for a header."""
    value = os.environ.get(name, "").strip()
    if not value:
        raise InputError(f"{needed_by} needs the variable {name}. Set it in your shell or in a .env file.")
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"The variable {name} holds a line break or another odd character. Copy it again.")
    return value


def likely_keys() -> list[str]:
    """The values of variables that are named like keys, for code whose keys we do not handle."""
    named = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
    return [value for name, value in os.environ.items() if named.search(name) and len(value) >= 8]


def public_url(url: str) -> str:
    """The URL without its user, its password and whatever in its query may be a key."""
    parts = urlsplit(url)
    query = "&".join(
        pair if pair.partition("=")[0] in _PUBLIC_QUERY else f"{pair[: pair.find('=') + 1]}{HIDDEN}"
        for pair in parts.query.split("&")
        if pair
    )
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, path=parts.path.rstrip("/"), query=query, fragment="").geturl()


def basic_login(url: str) -> str | None:
    """The value of an Authorization header for the user and password in a URL."""
    parts = urlsplit(url)
    if parts.username is None:
        return None
    return "Basic " + b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()


def secrets_in(url: str) -> list[str]:
    """What `public_url` leaves out."""
    parts = urlsplit(url)
    pairs = [pair.partition("=") for pair in parts.query.split("&")]
    found = [value or name for name, _, value in pairs if name not in _PUBLIC_QUERY]
    found += [parts.password or parts.username or "", basic_login(url) or ""]
    return [*found, *map(unquote, found), *map(unquote_plus, found)]


class Secrets:
    """Keys to blank wherever a server repeats them."""

    def __init__(self, values: Iterable[str]) -> None:
        # A server that is sent "Bearer KEY" may repeat only the key, and may escape it.
        bare = {value.split()[-1] for value in values if value.strip()}
        forms = {form for key in bare for form in (key, quote(key, safe=""), key.replace("/", "\\/"))}
        self._all = sorted((form for form in forms if len(form) >= 4), key=len, reverse=True)
        # Servers that check no key are given words such as "EMPTY" or "not-needed", which a model may
        # write too. Blanking those would change its move.
        self._random = [
            form for form in self._all if len(form) >= 16 or (len(form) >= 8 and re.search(r"\d", form))
        ]

    def hide(self, message: str) -> str:
        """An error's message without any key."""
        return _blank(message, self._all)

    def hide_in_reply(self, body: str) -> str:
        """A reply without any key that could not be an ordinary word."""
        return _blank(body, self._random)


def _blank(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    return text
