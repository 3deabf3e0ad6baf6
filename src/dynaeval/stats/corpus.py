"""Corpus BLEU and chrF from sacrebleu's sufficient statistics, for many corpora at once."""

import numpy as np

from dynaeval.stats.evidence import Array


def bleu(counts: Array) -> Array:
    """From both lengths, then the matches and the totals of 1- to 4-grams, with exponential smoothing."""
    length, reference, matches, totals = counts[..., 0], counts[..., 1], counts[..., 2:6], counts[..., 6:]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = _ratio(smoothed, totals).prod(axis=-1) ** 0.25
    brevity = np.exp(np.minimum(0, 1 - _ratio(reference, length))) * (length > 0)
    return np.asarray(100 * precision * brevity * matches.any(axis=-1))


def chrf(counts: Array) -> Array:
    """chrF2, from the text's, the reference's and the shared n-grams of each order."""
    written, wanted, shared = counts[..., 0::3], counts[..., 1::3], counts[..., 2::3]
    orders = ((written > 0) & (wanted > 0)).sum(axis=-1)
    precision = _ratio(_ratio(shared, written).sum(axis=-1), orders)
    recall = _ratio(_ratio(shared, wanted).sum(axis=-1), orders)
    return 100 * _ratio(5 * precision * recall, 4 * precision + recall)


def _ratio(part: Array, whole: Array) -> Array:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))


STATISTICS = {"bleu": bleu, "chrf": chrf}
