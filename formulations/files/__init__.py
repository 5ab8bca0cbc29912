"""Models as files for other programs, and the reads that those programs give back."""
