"""Proves the hidden tests on known right and wrong answers."""
