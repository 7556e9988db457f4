"""The lesson's source, and the two modules that every student has."""
