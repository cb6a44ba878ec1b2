"""People label scenes: assignment, answers, adjudication and gold."""
