"""Games, and the referee that runs them. Nothing here does I/O."""
