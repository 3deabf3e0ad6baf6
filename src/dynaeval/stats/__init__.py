"""Arrays in, intervals and verdicts out. Nothing here knows of games."""
