"""The smallest real model."""

import pytest

from dynaeval.players import DownloadError
from dynaeval.players.local import weights

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def small_model_or_skip():
    """Its GGUF file. Only a failed download skips the calling test."""
    try:
        return weights.fetch(SMALL, print)
    except DownloadError as error:
        pytest.skip(str(error))
