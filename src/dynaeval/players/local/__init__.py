"""Models that run on this machine, served by llama.cpp."""
