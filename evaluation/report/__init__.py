"""Show results as tables and plots: in a terminal, in Markdown, or on one self-contained page."""
