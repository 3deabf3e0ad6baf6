"""The files behind python/ and local/ addresses, found and hashed without running or loading them."""

import sys
from hashlib import sha256
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

_SAMPLES, _SAMPLE_BYTES = 64, 1 << 16


def python_file(module: str, folder: Path) -> Path | None:
    """The source of a module or a .py path, looked for in the folder first."""
    if module.endswith(".py"):
        path = folder / Path(module).expanduser()
        return path if path.is_file() else None
    top, *inner = module.split(".")
    spec: ModuleSpec | None = PathFinder.find_spec(top, [str(folder.resolve()), *sys.path])
    try:
        spec = spec or find_spec(top)  # Editable installs have finders of their own.
    except ValueError:
        return None
    for name in inner:
        spec = spec and PathFinder.find_spec(name, list(spec.submodule_search_locations or ()))
    return Path(spec.origin) if spec and spec.has_location and spec.origin else None


def gguf_file(name: str, folder: Path) -> Path | None:
    """The path that a local/ address names, or None if it names a Hugging Face repository."""
    return folder / Path(name).expanduser() if name.lower().endswith(".gguf") else None


def digest(path: Path) -> str:
    """A hash that changes with the file. Past 4 MB it reads even samples, as weights run to gigabytes."""
    size = path.stat().st_size
    hashed = sha256(str(size).encode())
    with path.open("rb") as file:
        for start in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
            file.seek(start)
            hashed.update(file.read(_SAMPLE_BYTES))
    return hashed.hexdigest()[:16]
