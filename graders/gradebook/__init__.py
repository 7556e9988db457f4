"""Fills marks into the gradebook that an LMS exported."""
