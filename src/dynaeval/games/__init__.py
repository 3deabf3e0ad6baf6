"""The built-in games, one file or folder each, and the catalog that finds any game by name."""
