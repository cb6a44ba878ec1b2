"""Ask models the benchmark's question, and score their answers."""
