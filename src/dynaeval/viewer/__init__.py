"""The report and every match behind it, in a browser: served on loopback, or written as plain files."""
