"""The one place that reads users' files: text, YAML and JSON documents, and tables."""

from dynaeval.files.document import Document, parse_value
from dynaeval.files.parsing import Place
from dynaeval.files.rows import read_rows
from dynaeval.files.text import read_text

__all__ = ["Document", "Place", "parse_value", "read_rows", "read_text"]
