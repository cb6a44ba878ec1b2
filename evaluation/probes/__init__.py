"""Probes of whether a model understands the scenes or only matches their labels."""
