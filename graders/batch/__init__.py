"""Grades a class: in parallel, resumably, and only what changed."""
