"""Whether a frozen encoder can find an emotion's events, before and after a contrastive probe (after Hu and Seifi)."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from chiaroscuro.evaluation.people import SPEAKER, Person, by_split
from chiaroscuro.evaluation.probes.embedding import Embed
from chiaroscuro.evaluation.probes.result import Part, Probed, too_few
from chiaroscuro.evaluation.report.sections import Bars, Cell, Section, Table
from chiaroscuro.evaluation.significance import Array, Effect, swap_test, tested
from chiaroscuro.pipeline.support.similarity import alike, gist
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.validators.rules import Rules

DEPTHS = (3, 10, 50)
MAIN_DEPTH = 10
RATES = (1e-3, 1e-4)
TEMPERATURES = (0.07, 0.1)
# The share of scenes for validation, and again for the test.
HELD_OUT = 0.2


class Retrieved(Record):
    precision: float
    # The shares of distinct and of explicit events among the right ones. None if none was right.
    diversity: float | None
    explicit: float | None


# Emotion, then depth. A depth beyond the number of events is left out.
Scores = dict[str, dict[int, Retrieved]]


class _Checkpoint(NamedTuple):
    """The probe after one epoch of training with one pair of settings."""

    rate: float
    temperature: float
    epoch: int
    similarity: Callable[[Array], Any]


def probe(people: Sequence[Person], embed: Embed, rules: Rules, seed: int) -> Probed:
    """Train a probe on some of the events, and compare retrieval with and without it on others."""
    train, validation, test = by_split(people, HELD_OUT, seed)
    emotions = sorted({person.emotion for person in people})
    if min(len(train), len(validation), len(test)) < MAIN_DEPTH or len(emotions) < 2:
        needed = f"two emotions, and {MAIN_DEPTH} events in each of three splits"
        return Probed(
            f"{len(people):,} events are too few to train and test a probe.",
            {"retrieval": too_few("Retrieval", needed)},
        )
    queries = embed([f"An event that makes someone feel {emotion.replace('_', ' ')}." for emotion in emotions])
    train_vectors, validation_vectors, test_vectors = (embed(_events(split)) for split in (train, validation, test))
    labels = np.array([emotions.index(person.emotion) for person in train])
    wanted = _wanted(emotions, validation)
    best = max(
        _checkpoints(queries, train_vectors, labels, seed),
        key=lambda checkpoint: _validated(np.asarray(checkpoint.similarity(validation_vectors)), wanted),
    )

    similarities = {"untrained": queries @ test_vectors.T, "probe": np.asarray(best.similarity(test_vectors))}
    explicit = np.array([bool(rules.affect.find(person.text, [person.role or ""])) for person in test])
    pools = {"all": np.ones(len(test), dtype=bool), "implicit": ~explicit, "explicit": explicit}
    results: dict[str, dict[str, Scores]] = {}
    for pool, kept in pools.items():
        members = [person for person, is_kept in zip(test, kept, strict=True) if is_kept]
        results[pool] = {
            name: _scores(similarity[:, kept], emotions, members, explicit[kept])
            for name, similarity in similarities.items()
        }
    sizes = {pool: int(kept.sum()) for pool, kept in pools.items()}
    before = results["all"]["untrained"]
    after = results["all"]["probe"]
    gain = precision_gain(similarities["untrained"], similarities["probe"], emotions, test)
    events_by_emotion = Counter(person.emotion for person in test)
    chance = {emotion: 100 * (events_by_emotion[emotion] / len(test)) for emotion in after}
    means = {name: _mean(scores, MAIN_DEPTH, "precision") for name, scores in results["all"].items()}
    means["chance"] = fmean(chance.values())
    figures = {
        "precision_at_10": means,
        "gain": gain,
        "learning_rate": best.rate,
        "temperature": best.temperature,
        "epoch": best.epoch,
        "events": sizes,
    }
    return Probed(
        f"On {len(test):,} held-out events, precision at {MAIN_DEPTH} is {means['probe']:.1f} with the probe and "
        f"{means['untrained']:.1f} without it ({tested(gain)}), where chance is {means['chance']:.1f}.",
        {
            "emotions": Part(results, _by_emotion(before, after, chance)),
            "retrieval": Part(figures, _summary(results, sizes, best.epoch)),
        },
    )


def _checkpoints(queries: Array, events: Array, labels: Array, seed: int) -> Iterator[_Checkpoint]:
    from chiaroscuro.evaluation.probes.contrastive import fit

    for rate, temperature in product(RATES, TEMPERATURES):
        for epoch, similarity in enumerate(fit(queries, events, labels, rate, temperature, seed), 1):
            yield _Checkpoint(rate, temperature, epoch, similarity)


def _wanted(emotions: Sequence[str], people: Sequence[Person]) -> Array:
    """Return a row for each emotion, which says of each event whether it is one of that emotion's."""
    return np.asarray(np.array([person.emotion for person in people]) == np.array(emotions)[:, None])


def _validated(similarity: Array, wanted: Array) -> tuple[float, float]:
    """Return a key by which the better probe sorts higher.

    The hits at the main depth come first. They often tie, and then the mean rank of all the right events decides.
    """
    ranked = np.take_along_axis(wanted, np.argsort(-similarity, axis=1, kind="stable"), axis=1)
    _, ranks = np.nonzero(ranked)
    return ranked[:, :MAIN_DEPTH].sum(), -ranks.mean()


def precision_gain(before: Array, after: Array, emotions: Sequence[str], people: Sequence[Person]) -> Effect:
    """Test the gain in precision between two similarities, by letting scenes swap their places in the two rankings.

    The evidence is in the events, so three emotions are enough.
    """
    wanted = _wanted(emotions, people)
    has_events = wanted.any(axis=1)
    ranks_before = _ranks(before[has_events])
    ranks_after = _ranks(after[has_events])
    scenes, scene_of_event = np.unique([person.scene_id for person in people], return_inverse=True)

    # An event that is far down in both rankings reaches the top in no swap.
    near = np.argsort(np.minimum(ranks_before, ranks_after), kind="stable")[:, : 10 * MAIN_DEPTH]
    near_before = np.take_along_axis(ranks_before, near, axis=1)
    near_after = np.take_along_axis(ranks_after, near, axis=1)
    is_right = np.take_along_axis(wanted[has_events], near, axis=1)
    near_scenes, sign_of_event = np.unique(scene_of_event[near], return_inverse=True)

    def precision(ranks: Array) -> Array:
        top = np.argsort(ranks, kind="stable")[..., :MAIN_DEPTH]
        return np.asarray(100 * np.take_along_axis(is_right[None], top, axis=2).mean(axis=(1, 2)))

    def gain(signs: Array) -> Array:
        stays = signs[:, sign_of_event] > 0
        return precision(np.where(stays, near_after, near_before)) - precision(np.where(stays, near_before, near_after))

    return swap_test(len(scenes), len(near_scenes), gain)


def _ranks(similarity: Array) -> Array:
    """Return each event's place in each emotion's ranking, where 0 is the most similar."""
    return np.argsort(-similarity, kind="stable").argsort()


def _events(people: Sequence[Person]) -> list[str]:
    """Word each person's event. The two people of a scene share a sentence, so the role must tell them apart."""
    return [person.text if person.role == SPEAKER else f"For {person.role}: {person.text}" for person in people]


def _scores(similarity: Array, emotions: Sequence[str], people: Sequence[Person], explicit: Array) -> Scores:
    scores: Scores = {}
    depths = [depth for depth in DEPTHS if depth <= len(people)]
    for emotion, row in zip(emotions, similarity, strict=True):
        if all(person.emotion != emotion for person in people):
            continue
        ranked = np.argsort(-row, kind="stable")
        scores[emotion] = {}
        for depth in depths:
            right = [index for index in ranked[:depth] if people[index].emotion == emotion]
            scores[emotion][depth] = _retrieved([people[index] for index in right], explicit[right], depth)
    return scores


def _retrieved(right: Sequence[Person], explicit: Array, depth: int) -> Retrieved:
    if not right:
        return Retrieved(precision=0, diversity=None, explicit=None)
    return Retrieved(
        precision=100 * len(right) / depth,
        diversity=100 * _distinct(right) / len(right),
        explicit=100 * explicit.mean(),
    )


def _distinct(people: Sequence[Person]) -> int:
    """Count the different events. Two versions of a scene are one event, and so are near-duplicates."""
    count = 0
    earlier: list[tuple[str, str]] = []
    for person in people:
        text = gist(person.text, [person.role or ""])
        if not any(person.scene_id == scene or alike(text, earlier_text) for scene, earlier_text in earlier):
            count += 1
        earlier.append((person.scene_id, text))
    return count


def _mean(scores: Scores, depth: int, measure: str) -> float | None:
    """Average one field of Retrieved over the emotions that have it at this depth."""
    values = [getattr(by_depth[depth], measure) for by_depth in scores.values() if depth in by_depth]
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _header(*first: str) -> list[str]:
    return [*first, *(f"P@{depth}" for depth in DEPTHS), *(f"D@{depth}" for depth in DEPTHS)]


def _cells(scores: Scores) -> list[str | None]:
    means = [_mean(scores, depth, "precision") for depth in DEPTHS]
    means += [_mean(scores, depth, "diversity") for depth in DEPTHS]
    return [None if mean is None else f"{mean:.1f}" for mean in means]


def _summary(results: dict[str, dict[str, Scores]], sizes: dict[str, int], epoch: int) -> Section:
    share = _mean(results["all"]["probe"], MAIN_DEPTH, "explicit") or 0
    rows: list[list[Cell]] = []
    for pool, by_similarity in results.items():
        rows += [[pool, sizes[pool], name, *_cells(scores)] for name, scores in by_similarity.items()]
    return Section(
        title="Precision (P) and diversity (D), averaged over the emotions",
        text=f"An event is explicit if the leakage validator flags it: {sizes['explicit'] / sizes['all']:.0%} "
        f"of the events are, and {share:.0f}% of the probe's right ones at {MAIN_DEPTH}. A dash means too few "
        f"events. The probe is that of epoch {epoch}, the best on the validation split.",
        table=Table(header=_header("Pool", "Events", "Similarity"), rows=rows),
    )


def _by_emotion(before: Scores, after: Scores, chance: dict[str, float]) -> Section:
    series = {
        "untrained": [by_depth[MAIN_DEPTH].precision for by_depth in before.values()],
        "probe": [by_depth[MAIN_DEPTH].precision for by_depth in after.values()],
        "chance": list(chance.values()),
    }
    return Section(
        title="The probe, by emotion",
        text="Chance is the emotion's share of the events.",
        table=Table(
            header=_header("Emotion", "Chance"),
            rows=[[name, f"{chance[name]:.1f}", *_cells({name: by_depth})] for name, by_depth in after.items()],
        ),
        plot=Bars(labels=list(after), series=series, axis=f"precision at {MAIN_DEPTH}"),
    )
