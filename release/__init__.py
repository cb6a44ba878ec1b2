"""Choosing, splitting, describing and publishing a release."""
