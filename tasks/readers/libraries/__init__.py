"""The files of the libraries of standard problems. Each format belongs to a task of its own."""
