"""From an experiment to stored matches."""
