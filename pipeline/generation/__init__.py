"""From a slot and a post to a scene: draft, render, validate, repair."""
