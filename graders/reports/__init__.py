"""Pages and tables made from results and marks."""
