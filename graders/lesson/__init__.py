"""Reads the lesson's source, and writes the notebook and the live page from it."""
