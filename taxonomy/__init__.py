"""The vocabulary: emotions, scenario types, lexicons and the scene records."""
