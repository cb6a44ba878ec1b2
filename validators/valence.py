"""The two emotions make the contrast that was asked for: by default, one positive and one negative."""

from collections.abc import Iterator

from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Labels, Version, Violation
from chiaroscuro.taxonomy.yaml_file import suggestion
from chiaroscuro.validators.rules import Profile, Rules


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    emotion_a, emotion_b = (agent.emotion or agent.gold or "" for agent in version.agents)
    asked = (emotion_a, emotion_b)
    labels = version.gold or asked
    # A row that states its contrast may be of a mixed set, in which gold need not have the contrast that was asked for.
    may_be_mixed = version.contrast not in (None, "opposite") or (version.contrast and version.gold)
    taxonomy = rules.taxonomy.with_contrasts() if may_be_mixed else rules.taxonomy
    faults = list(_faults(asked, taxonomy))
    if labels != asked:
        faults += _faults(labels, taxonomy)
    yield from faults
    if faults:
        return
    if version.contrast not in (None, taxonomy.contrast(labels)):
        yield _wrong_contrast(labels, version.contrast, taxonomy)
    elif not version.gold and not taxonomy.contrast(asked):
        yield _violation("wrong_contrast", f"Both people have {emotion_a}. Give them different emotions.")
    elif not rules.taxonomy.is_mixed and _is_crossed(asked, labels, taxonomy):
        message = f"The gold, {' and '.join(labels)}, gives each person the other valence than was asked for."
        yield _violation("crossed_gold", message)


def _faults(emotions: Labels, taxonomy: Taxonomy) -> Iterator[Violation]:
    unknown = [emotion for emotion in emotions if emotion not in taxonomy.emotions]
    for emotion in unknown:
        hint = suggestion(emotion, list(taxonomy.emotions))
        yield _violation("unknown_emotion", f"'{emotion}' is not a known emotion. {hint}")
    if not unknown and taxonomy.pair(emotions) is None:
        yield _wrong_contrast(emotions, "opposite", taxonomy)


def _wrong_contrast(labels: Labels, wanted: str | None, taxonomy: Taxonomy) -> Violation:
    both = " and ".join(labels)
    if wanted == "opposite" and len(set(taxonomy.valences(labels))) == 1:
        return _violation("same_valence", f"{both} have the same valence. One must be positive and the other negative.")
    return _violation("wrong_contrast", f"{both} do not make the contrast '{wanted}'.")


def _is_crossed(asked: Labels, gold: Labels, taxonomy: Taxonomy) -> bool:
    return taxonomy.contrast(asked) == "opposite" and taxonomy.valences(gold) == taxonomy.valences(asked)[::-1]


def _violation(code: str, message: str) -> Violation:
    return Violation(validator="valence", code=code, message=message)
