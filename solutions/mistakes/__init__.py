"""Named mistakes with their advice, one file per topic."""
