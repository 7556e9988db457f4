"""Runs student code in a confined process, and brings back plain data."""
