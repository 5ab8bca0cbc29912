"""From overrides and experiment files to checked cells."""
