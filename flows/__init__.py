"""Prefect flows: thin, coarse tasks around the pipeline."""

import os

# Prefect reads these when it is first imported. What the user has set wins.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}.items():
    os.environ.setdefault(_name, _value)
