"""Tables, charts and pages as HTML, LaTeX, SVG, PDF and CSV. None of this knows a benchmark."""
