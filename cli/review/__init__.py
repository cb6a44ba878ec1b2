"""The `review` commands."""
