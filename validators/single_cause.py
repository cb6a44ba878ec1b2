"""The explanation gives one cause for both emotions, not one each."""

import re
from collections.abc import Iterator

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.rules import Profile, Rules

_CAUSE = re.compile(r"\b(because|due to|owing to|as a result of|on account of)\b", re.IGNORECASE)
_APART = re.compile(
    r"\b(separately|for (an? )?(unrelated|separate|different) reasons?"
    r"|(unrelated|separate|independent|two different) (event|cause|trigger)s?)\b",
    re.IGNORECASE,
)


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    relation = version.cause_effect_relation or ""
    if len(_CAUSE.findall(relation)) > 1 or _APART.search(relation):
        message = "The explanation gives two causes. One event must bring about both outcomes; name it once."
        yield Violation(validator="single_cause", code="two_causes", message=message)
