"""A local model behind an OpenAI-compatible endpoint on loopback."""
