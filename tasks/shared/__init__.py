"""What several families of tasks share: files, graphs, names and comparisons."""
