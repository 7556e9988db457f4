"""The hidden tests, one file per topic."""
