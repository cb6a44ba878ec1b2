"""Making the set: sources, plan, generation, model calls, store and review."""
