"""Posts: reading, cleaning and choosing them."""
