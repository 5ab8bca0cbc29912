"""Rows on disk, and loading them as a table that is set against the ground truth."""
