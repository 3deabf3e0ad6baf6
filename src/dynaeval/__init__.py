"""Evaluate language models by letting them interact."""
