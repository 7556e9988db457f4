"""The stored result, and the human decisions that turn it into marks."""
