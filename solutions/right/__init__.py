"""Right answers written in other ways than the references, one file per topic."""
