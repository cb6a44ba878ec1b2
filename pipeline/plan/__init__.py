"""Decide what to ask for, so that balance comes from design and not from luck."""
