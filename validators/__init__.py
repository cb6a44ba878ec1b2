"""Pure functions from a version to its violations, a file for each."""
