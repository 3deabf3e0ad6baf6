"""One result model, built from a stored run. The terminal, JSON, tables and HTML only render it."""

from dynaeval.report.building import build
from dynaeval.report.model import Report

__all__ = ["Report", "build"]
