"""Model-written sample data that ships with the package."""

from pathlib import Path

_FOLDER = Path(__file__).parent
NARRATIVES = _FOLDER / "narratives.jsonl"
EVERYDAY_TOPICS = _FOLDER / "topics.txt"
EXAMPLE_SCENES = _FOLDER / "example_scenes.jsonl"
EXAMPLE_CONTRASTS = _FOLDER / "example_contrasts.jsonl"
GUIDED_EXAMPLES = _FOLDER / "guided_examples.yaml"
NAMES = _FOLDER / "names.yaml"
