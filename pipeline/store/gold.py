"""How people's answers to one review item become gold."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from chiaroscuro.pipeline.records import GoldRule, ItemState
from chiaroscuro.taxonomy.records import Labels

# An item that so many workers skip goes to the adjudicator, so that the crowd is not paid to skip it for ever.
MOST_HANDED_ON = 3


class Vote(NamedTuple):
    """A person's latest answer to a text that still counts."""

    # None for a skip, or for the adjudicator's drop.
    labels: Labels | None
    note: str
    # A skip or a drop that takes the scene out, and that no restoration has lifted.
    sets_aside: bool
    # A crowd worker's skip. It is no vote, and the item goes to someone else.
    hands_on: bool = False


class Decision(NamedTuple):
    state: ItemState
    gold: Labels | None = None


def decide(votes: Sequence[Vote], ruling: Vote | None, needed: int, rule: GoldRule) -> Decision:
    """The state and the gold of an item, from its annotators' votes and the adjudicator's ruling, if any."""
    if ruling and ruling.labels:
        return Decision(ItemState.RULED, ruling.labels)
    if ruling and ruling.sets_aside:
        return Decision(ItemState.DROPPED)
    if any(vote.sets_aside for vote in votes):
        return Decision(ItemState.SKIPPED)
    times_handed_on = sum(1 for vote in votes if vote.hands_on)
    votes = [vote for vote in votes if not vote.hands_on]
    if len(votes) < needed:
        return Decision(ItemState.DISPUTED if times_handed_on >= MOST_HANDED_ON else ItemState.WAITING)

    unanimous = _unanimous_labels(votes)
    if unanimous:
        return Decision(ItemState.AGREED, unanimous)

    tiebreaker_has_voted = rule.tiebreak and len(votes) > needed
    majority = _majority_labels(votes)
    if majority and (rule.majority or tiebreaker_has_voted):
        return Decision(ItemState.MAJORITY, majority)
    if rule.tiebreak and not tiebreaker_has_voted:
        return Decision(ItemState.TIEBREAK)
    return Decision(ItemState.DISPUTED)


def _unanimous_labels(votes: Sequence[Vote]) -> Labels | None:
    given = {vote.labels for vote in votes}
    return given.pop() if len(given) == 1 else None


def _majority_labels(votes: Sequence[Vote]) -> Labels | None:
    """Person A's and person B's label, if each has more than half of the votes. A skip is a vote for no label."""
    answers = [vote.labels for vote in votes if vote.labels]
    for_a = _more_than_half([label_a for label_a, _ in answers], len(votes))
    for_b = _more_than_half([label_b for _, label_b in answers], len(votes))
    if for_a and for_b:
        return for_a, for_b
    return None


def _more_than_half(labels: Sequence[str], voters: int) -> str | None:
    for label, count in Counter(labels).items():
        if count > voters / 2:
            return label
    return None
