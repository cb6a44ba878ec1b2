"""Find an annotator who is clearly worse than the rest. Where two people disagree, only a third can tell who errs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean, pvariance

from chiaroscuro.pipeline.records import ADJUDICATOR
from chiaroscuro.taxonomy.records import Labels

# To be flagged, a person must be this far below the rest, on at least this many items.
MIN_GAP = 0.15
MIN_ITEMS = 10
# The chance that anyone is flagged in a team of equals. In a crowd, the chance for each person stops falling.
FALSE_ALARMS = 0.03
LEAST_P = 0.002

# For each item: the people in each comparison of labels, and the share that was the same.
Comparisons = Sequence[Sequence[tuple[tuple[str, ...], float]]]


def same_share(a: Labels, b: Labels) -> float:
    return ((a[0] == b[0]) + (a[1] == b[1])) / 2


def clearly_worse(given: Sequence[Mapping[str, Labels]], asked: Sequence[Labels | None]) -> dict[str, str]:
    """From each item's labels by person, and the emotions that were asked for: who, and whom they agree with how often.

    The worst is set aside before the next is judged, since they pull down those who share their items.
    """
    found: dict[str, str] = {}
    people = {name for own in given for name in own} - {ADJUDICATOR}
    limit = max(FALSE_ALARMS / max(len(people), 1), LEAST_P)
    while True:
        rest = [{name: own[name] for name in own if name != ADJUDICATOR and name not in found} for own in given]
        peers = [[((a, b), same_share(own[a], own[b])) for a, b in combinations(own, 2)] for own in rest]
        rulings, intended = (
            [
                [((name,), same_share(own[name], labels)) for name in own]
                for own, labels in zip(rest, kind, strict=True)
                if labels
            ]
            for kind in ([own.get(ADJUDICATOR) for own in given], asked)
        )
        cases = [(*case, name) for name in people - found.keys() for case in _cases(name, peers, rulings, intended)]
        if not cases or min(cases)[0] >= limit:
            return found
        _, why, name = min(cases)
        found[name] = why


def _cases(name: str, peers: Comparisons, rulings: Comparisons, intended: Comparisons) -> Iterator[tuple[float, str]]:
    """Each piece of evidence, as a p-value and in words."""
    own, others = _apart(name, peers)
    if own and others and _is_low_with_several(name, peers, fmean(others)):
        words = f"with the others on {fmean(own):.0%} of labels, and they with one another on {fmean(others):.0%}."
        yield _p_below(own, others), words
        # What was asked for is not the truth, so it only confirms what the others' answers suggest.
        yield 10 * _p_below(*_apart(name, intended)), words
    own, others = _apart(name, rulings)
    if own and others:
        # Rulings are on disputes, where one person's being right makes the other wrong, so the bar is higher.
        words = f"with the rulings on {fmean(own):.0%} of labels, and the others on {fmean(others):.0%}."
        yield _p_below(own, others, doubt=2), words


def _apart(name: str, comparisons: Comparisons) -> tuple[list[float], list[float]]:
    """A score for each item from the comparisons with this person, and one from those without."""
    own, others = (
        [fmean(scores) for item in comparisons if (scores := [same for who, same in item if (name in who) == wanted])]
        for wanted in (True, False)
    )
    return own, others


def _is_low_with_several(name: str, peers: Comparisons, usual: float) -> bool:
    """One bad partner must not be the whole reason."""
    gaps = defaultdict(list)
    for who, same in (pair for item in peers for pair in item if name in pair[0]):
        gaps[who[who[0] == name]].append(usual - same)
    remaining = [gap for own in sorted(gaps.values(), key=sum)[:-1] for gap in own]
    return bool(remaining) and fmean(remaining) > MIN_GAP / 3


def _p_below(own: Sequence[float], others: Sequence[float], doubt: float = 1) -> float:
    from scipy.special import stdtr

    fewest = min(len(own), len(others))
    if fewest < MIN_ITEMS or (gap := fmean(others) - fmean(own)) < MIN_GAP:
        return 1.0
    error = (doubt * (pvariance(own) / (len(own) - 1) + pvariance(others) / (len(others) - 1))) ** 0.5
    return float(stdtr(fewest - 1, -gap / error)) if error else 0.0
