"""Find an annotator who is clearly worse than the rest. Where two people disagree, only a third can tell who errs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations
from statistics import fmean, pvariance
from typing import NamedTuple

from chiaroscuro.pipeline.records import ADJUDICATOR
from chiaroscuro.taxonomy.records import Labels

# To be flagged, a person must be this far below the rest, on at least this many items.
MIN_GAP = 0.15
MIN_ITEMS = 10
# The chance that anyone is flagged in a team of equals. In a crowd, the chance for each person stops falling.
FALSE_ALARMS = 0.03
LEAST_P = 0.002


class _LabelMatch(NamedTuple):
    """Two people's labels for one item compared, or one person's compared with a reference."""

    people: tuple[str, ...]
    same_share: float


class _Evidence(NamedTuple):
    """A sign that someone is worse than the rest. The strongest sorts first."""

    p_value: float
    words: str
    name: str


# The comparisons that were made for each item.
Comparisons = Sequence[Sequence[_LabelMatch]]


def same_share(a: Labels, b: Labels) -> float:
    """Return the share of two answers' labels that are the same: 0, 0.5 or 1."""
    return sum(1 for label_a, label_b in zip(a, b, strict=True) if label_a == label_b) / 2


def clearly_worse(given: Sequence[Mapping[str, Labels]], asked: Sequence[Labels | None]) -> dict[str, str]:
    """Return those who are clearly worse than the rest, each with the end of a sentence that begins "NAME agrees".

    For each item, `given` holds the labels by person, and `asked` the emotions that its writer was asked for.
    The worst is set aside before the next is judged, since they pull down those who share their items.
    """
    people = set(chain.from_iterable(given)) - {ADJUDICATOR}
    limit = max(FALSE_ALARMS / max(len(people), 1), LEAST_P)
    ruled = [labels.get(ADJUDICATOR) for labels in given]
    flagged: dict[str, str] = {}
    while True:
        remaining = people - flagged.keys()
        items = [_only_by(remaining, labels) for labels in given]
        peers = [_between_people(labels) for labels in items]
        rulings = _against(ruled, items)
        intended = _against(asked, items)
        evidence: list[_Evidence] = []
        for name in remaining:
            evidence += _evidence_against(name, peers, rulings, intended)
        strongest = min(evidence, default=None)
        if strongest is None or strongest.p_value >= limit:
            return flagged
        flagged[strongest.name] = strongest.words


def _only_by(people: set[str], labels: Mapping[str, Labels]) -> dict[str, Labels]:
    return {name: labels[name] for name in labels if name in people}


def _between_people(labels: Mapping[str, Labels]) -> list[_LabelMatch]:
    return [_LabelMatch((a, b), same_share(labels[a], labels[b])) for a, b in combinations(labels, 2)]


def _against(references: Sequence[Labels | None], items: Sequence[Mapping[str, Labels]]) -> Comparisons:
    """Compare each person's labels with the item's reference, for the items that have one."""
    comparisons = []
    for reference, labels in zip(references, items, strict=True):
        if reference:
            comparisons.append([_LabelMatch((name,), same_share(labels[name], reference)) for name in labels])
    return comparisons


def _evidence_against(
    name: str, peers: Comparisons, rulings: Comparisons, intended: Comparisons
) -> Iterator[_Evidence]:
    theirs, others = _scores_with_and_without(name, peers)
    if theirs and others and _is_low_with_several(name, peers, fmean(others)):
        words = f"with the others on {fmean(theirs):.0%} of labels, and they with one another on {fmean(others):.0%}."
        yield _Evidence(_p_below(theirs, others), words, name)
        # What was asked for is not the truth, so it only confirms what the others' answers suggest.
        theirs, others = _scores_with_and_without(name, intended)
        yield _Evidence(10 * _p_below(theirs, others), words, name)
    theirs, others = _scores_with_and_without(name, rulings)
    if theirs and others:
        # Rulings are on disputes, where one person's being right makes the other wrong, so the bar is higher.
        words = f"with the rulings on {fmean(theirs):.0%} of labels, and the others on {fmean(others):.0%}."
        yield _Evidence(_p_below(theirs, others, doubt=2), words, name)


def _scores_with_and_without(name: str, comparisons: Comparisons) -> tuple[list[float], list[float]]:
    """Return each item's mean agreement in the comparisons that this person is in, and in those that they are not."""
    theirs = []
    others = []
    for matches in comparisons:
        with_them = [match.same_share for match in matches if name in match.people]
        without_them = [match.same_share for match in matches if name not in match.people]
        if with_them:
            theirs.append(fmean(with_them))
        if without_them:
            others.append(fmean(without_them))
    return theirs, others


def _is_low_with_several(name: str, peers: Comparisons, usual: float) -> bool:
    """Tell whether a person's agreement is still below the usual without their worst partner, who may be at fault."""
    gaps_by_partner = defaultdict(list)
    for match in chain.from_iterable(peers):
        if name in match.people:
            first, second = match.people
            partner = second if first == name else first
            gaps_by_partner[partner].append(usual - match.same_share)
    all_but_the_worst = sorted(gaps_by_partner.values(), key=sum)[:-1]
    gaps = list(chain.from_iterable(all_but_the_worst))
    return bool(gaps) and fmean(gaps) > MIN_GAP / 3


def _p_below(theirs: Sequence[float], others: Sequence[float], doubt: float = 1) -> float:
    """Return the p-value of a one-sided t-test that a person's scores are lower. `doubt` multiplies the variance."""
    from scipy.special import stdtr

    fewest = min(len(theirs), len(others))
    if fewest < MIN_ITEMS:
        return 1.0
    gap = fmean(others) - fmean(theirs)
    if gap < MIN_GAP:
        return 1.0
    variance = pvariance(theirs) / (len(theirs) - 1) + pvariance(others) / (len(others) - 1)
    standard_error = (doubt * variance) ** 0.5
    if not standard_error:
        return 0.0
    return float(stdtr(fewest - 1, -gap / standard_error))
