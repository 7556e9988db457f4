"""Reference answers, other right answers and named mistakes. For staff only."""
