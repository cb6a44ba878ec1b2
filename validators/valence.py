"""One person has a positive emotion, and the other a negative one."""

from collections.abc import Iterator

from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Labels, Version, Violation
from chiaroscuro.taxonomy.yaml_file import suggestion
from chiaroscuro.validators.rules import Profile, Rules


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    emotion_a, emotion_b = (agent.emotion or agent.gold or "" for agent in version.agents)
    asked = (emotion_a, emotion_b)
    faults = list(_faults(asked, rules.taxonomy))
    if version.gold and version.gold != asked:
        faults += _faults(version.gold, rules.taxonomy)
    yield from faults
    if not faults and version.gold and rules.taxonomy.valences(version.gold) != rules.taxonomy.valences(asked):
        message = f"The gold, {' and '.join(version.gold)}, gives each person the other valence than was asked for."
        yield Violation(validator="valence", code="crossed_gold", message=message)


def _faults(emotions: Labels, taxonomy: Taxonomy) -> Iterator[Violation]:
    unknown = [emotion for emotion in emotions if emotion not in taxonomy.emotions]
    for emotion in unknown:
        message = f"'{emotion}' is not a known emotion. {suggestion(emotion, list(taxonomy.emotions))}"
        yield Violation(validator="valence", code="unknown_emotion", message=message)
    if not unknown and taxonomy.pair(emotions) is None:
        message = f"{' and '.join(emotions)} have the same valence. One must be positive and the other negative."
        yield Violation(validator="valence", code="same_valence", message=message)
