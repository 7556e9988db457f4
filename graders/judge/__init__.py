"""Runs the hidden tests against a sandboxed notebook, and reaches the verdicts."""
