"""A k-means problem set and the harness that grades it."""
