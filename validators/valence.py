"""One person has a positive emotion, and the other a negative one."""

from collections.abc import Iterator

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.taxonomy.yaml_file import suggestion
from chiaroscuro.validators.rules import Profile, Rules


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    emotion_a, emotion_b = (agent.emotion or agent.gold or "" for agent in version.agents)
    emotions = (emotion_a, emotion_b)
    unknown = [emotion for emotion in emotions if emotion not in rules.taxonomy.emotions]
    for emotion in unknown:
        message = f"'{emotion}' is not a known emotion. {suggestion(emotion, list(rules.taxonomy.emotions))}"
        yield Violation(validator="valence", code="unknown_emotion", message=message)
    if not unknown and rules.taxonomy.pair(emotions) is None:
        message = f"{emotion_a} and {emotion_b} have the same valence. One must be positive and the other negative."
        yield Violation(validator="valence", code="same_valence", message=message)
