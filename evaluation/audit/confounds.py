"""Things that tell a model the answer though they should have nothing to do with it."""

from collections import Counter
from collections.abc import Sequence

from scipy.stats import binom, binomtest, fisher_exact, hypergeom

from chiaroscuro.evaluation.audit.cases import Case, one_per_scene
from chiaroscuro.taxonomy.records import MODES, Record

ALPHA = 0.01
# In a large set anything is significant, so a confound must also be this far from even.
MIN_EFFECT = 0.05
# How much likelier an emotion must be beside another than it is elsewhere.
MIN_PAIR_EFFECT = 0.15
# A name is too frequent if it would be so even in a pool of this many.
MODEST_POOL = 100


class Test(Record):
    code: str
    message: str
    # None if the rows lack what the test needs.
    p: float | None = None
    raised: bool = False


def confounds(cases: Sequence[Case]) -> list[Test]:
    scenes = one_per_scene(cases)
    return [
        _slot_and_mode(cases),
        _name_concentration(scenes),
        _name_valence(scenes),
        _half("mention_order", [case.positive_first for case in scenes], "The positive person is mentioned first"),
        _half("slot_valence", [case.a_is_positive for case in scenes], "The positive person is A"),
        _pairs(scenes),
    ]


def _test(code: str, message: str, p: float, effect: float) -> Test:
    return Test(code=code, message=message, p=min(p, 1), raised=p < ALPHA and effect >= MIN_EFFECT)


def _half(code: str, values: Sequence[bool | None], claim: str) -> Test:
    """Test whether `claim` holds in half of the scenes for which it is known."""
    known = [value for value in values if value is not None]
    if not known:
        return Test(code=code, message="Not tested: it needs emotions, and roles that are in the sentence.")
    hits = sum(known)
    total = len(known)
    message = f"{claim} in {hits:,} of {total:,} scenes."
    return _test(code, message, binomtest(hits, total).pvalue, abs(hits / total - 0.5))


def _slot_and_mode(cases: Sequence[Case]) -> Test:
    """Test whether A is the positive person more often in one mode than in the other."""
    counts = Counter((case.mode, case.a_is_positive) for case in cases)
    table = [[counts[mode, True], counts[mode, False]] for mode in MODES]
    physical_hits, non_physical_hits = (counts[mode, True] for mode in MODES)
    physical, non_physical = map(sum, table)
    if not physical or not non_physical:
        return Test(code="slot_mode_confound", message="Not tested: it needs emotions, and rows of both modes.")
    message = (
        f"A is the positive person in {physical_hits:,} of {physical:,} physical rows and {non_physical_hits:,} of "
        f"{non_physical:,} non-physical ones."
    )
    gap = abs(physical_hits / physical - non_physical_hits / non_physical)
    return _test("slot_mode_confound", message, fisher_exact(table).pvalue, gap)


def _name_concentration(scenes: Sequence[Case]) -> Test:
    """Test whether one name is in too many scenes."""
    uses = Counter[str]()
    for case in scenes:
        uses.update(name for name in dict.fromkeys(case.names) if name)
    if not uses:
        return Test(code="name_concentration", message="Not tested: nobody has a name.")
    name, count = uses.most_common(1)[0]
    p = MODEST_POOL * binom.sf(count - 1, uses.total(), 1 / MODEST_POOL)
    message = f"The commonest name, {name}, is in {count:,} of {len(scenes):,} scenes."
    return _test("name_concentration", message, p, count / len(scenes))


def _name_valence(scenes: Sequence[Case]) -> Test:
    """Test whether some name is mostly the positive person's, or mostly the negative one's."""
    named_pairs = [case.names for case in scenes if case.pair and all(case.roles)]
    positive = Counter(name for name, _ in named_pairs if name)
    negative = Counter(name for _, name in named_pairs if name)
    uses = positive + negative
    if not uses:
        return Test(code="name_valence", message="Not tested: it needs emotions, and roles that are names.")
    p_of = {name: 2 * binom.cdf(min(positive[name], negative[name]), count, 0.5) for name, count in uses.items()}
    name = min(p_of, key=p_of.__getitem__)
    # Correct only for the names that are used often enough ever to be significant.
    testable = sum(1 for count in uses.values() if 2 * 0.5**count < ALPHA)
    message = f"The most one-sided name, {name}, is the positive person {positive[name]:,} times of {uses[name]:,}."
    return _test("name_valence", message, p_of[name] * max(testable, 1), abs(positive[name] / uses[name] - 0.5))


def _pairs(scenes: Sequence[Case]) -> Test:
    """Test whether one person's emotion gives the other's away."""
    pairs = Counter(case.pair for case in scenes if case.pair)
    positives = {positive for positive, _ in pairs}
    negatives = {negative for _, negative in pairs}
    if len(positives) < 2 or len(negatives) < 2:
        return Test(code="pair_confound", message="Not tested: it needs two emotions of each valence.")
    counts = Counter(emotion for pair in pairs.elements() for emotion in pair)
    total = pairs.total()
    p_of = {
        (positive, negative): hypergeom.sf(count - 1, total, counts[positive], counts[negative])
        for (positive, negative), count in pairs.items()
    }
    pair = min(p_of, key=p_of.__getitem__)
    rarer, commoner = sorted(pair, key=counts.__getitem__)
    p = min(p_of[pair] * len(positives) * len(negatives), 1)
    lead = pairs[pair] / counts[rarer] - counts[commoner] / total
    message = (
        f"Where one person feels {rarer}, the other feels {commoner} in {pairs[pair]:,} of {counts[rarer]:,} scenes."
    )
    return Test(code="pair_confound", message=message, p=p, raised=p < ALPHA and lead >= MIN_PAIR_EFFECT)
