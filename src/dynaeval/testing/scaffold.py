"""Writes a small working game, with a test, to start from."""

import keyword
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from dynaeval.errors import InputError

_NAME = re.compile(r"[a-z][a-z0-9]*(?:[-_ ][a-z0-9]+)*", re.IGNORECASE | re.ASCII)
_IMPORTED = {"Field", "Game", "Metric", "Table", "Whole", "Path"}


def scaffold(name: str, folder: Path, yaml: bool = False) -> list[Path]:
    """Writes the game and then its test into `folder`, and returns their paths. It overwrites nothing."""
    stem, suffix = re.fullmatch(r"(?s)(.*?)(\.py|\.ya?ml)?", name).groups()  # type: ignore[union-attr]
    if len(stem) > 60 or not _NAME.fullmatch(stem):
        raise InputError(
            f"'{name[:70]}' cannot name a game. Use up to 60 letters, digits and hyphens, as in word-ladder."
        )
    yaml = yaml or suffix in (".yaml", ".yml")
    words = re.split(r"[-_ ]|(?<=[a-z0-9])(?=[A-Z])", stem)
    module, kind = "_".join(words).lower(), "".join(word.capitalize() for word in words)
    game_file = f"{module}.{'yaml' if yaml else 'py'}"
    fields = {
        "name": module.replace("_", "-"),
        "kind": f"{kind}Game" if kind in _IMPORTED or keyword.iskeyword(kind) else kind,
        "file": game_file,
    }
    form = "yaml" if yaml else "python"
    texts = {
        folder / game_file: _filled(f"{form}_game.txt", fields),
        folder / f"test_{module}.py": _filled(f"{form}_test.txt", fields),
    }
    for path in texts:
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} exists already. Choose another name, or move that file.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return list(texts)


def _filled(template: str, fields: dict[str, str]) -> str:
    return Template((files("dynaeval.testing") / "templates" / template).read_text("utf-8")).substitute(
        fields
    )
