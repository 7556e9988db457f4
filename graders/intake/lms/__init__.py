"""One module per layout of a download. Each `read` claims the names that fit its layout."""
