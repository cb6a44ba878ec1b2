"""Prefect flows: thin, coarse tasks around the pipeline."""
