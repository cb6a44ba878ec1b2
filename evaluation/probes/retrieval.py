"""Whether a frozen encoder can find an emotion's events, before and after a contrastive probe (after Hu and Seifi)."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean

import numpy as np

from chiaroscuro.evaluation.people import SPEAKER, Person, by_split
from chiaroscuro.evaluation.probes.embedding import Embed
from chiaroscuro.evaluation.probes.result import Part, Probed, too_few
from chiaroscuro.evaluation.report.sections import Bars, Section, Table
from chiaroscuro.evaluation.significance import Array, Effect, swap_test, tested
from chiaroscuro.pipeline.support.similarity import alike, gist
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.validators.rules import Rules

DEPTHS = (3, 10, 50)
MAIN_DEPTH = 10
RATES, TEMPERATURES = (1e-3, 1e-4), (0.07, 0.1)
# The share of scenes for validation, and again for the test.
HELD_OUT = 0.2


class Retrieved(Record):
    precision: float
    # The shares of distinct and of explicit events among the right ones. None if none was right.
    diversity: float | None
    explicit: float | None


# Emotion, then depth. A depth beyond the number of events is left out.
Scores = dict[str, dict[int, Retrieved]]


def probe(people: Sequence[Person], embed: Embed, rules: Rules, seed: int) -> Probed:
    from chiaroscuro.evaluation.probes.contrastive import fit

    splits = train, validation, test = by_split(people, HELD_OUT, seed)
    emotions = sorted({person.emotion for person in people})
    if min(map(len, splits)) < MAIN_DEPTH or len(emotions) < 2:
        needed = f"two emotions, and {MAIN_DEPTH} events in each of three splits"
        return Probed(
            f"{len(people):,} events are too few to train and test a probe.",
            {"retrieval": too_few("Retrieval", needed)},
        )
    queries = embed([f"An event that makes someone feel {emotion.replace('_', ' ')}." for emotion in emotions])
    train_vectors, validation_vectors, test_vectors = (embed([*map(_event, split)]) for split in splits)
    labels = np.array([emotions.index(person.emotion) for person in train])
    wanted = np.array([person.emotion for person in validation]) == np.array(emotions)[:, None]
    trained = (
        (pair, epoch, similarity)
        for pair in product(RATES, TEMPERATURES)
        for epoch, similarity in enumerate(fit(queries, train_vectors, labels, *pair, seed), 1)
    )
    best, epoch, fitted = max(trained, key=lambda one: _validated(np.asarray(one[2](validation_vectors)), wanted))
    explicit = np.array([bool(rules.affect.find(person.text, [person.role or ""])) for person in test])
    similarities = {"untrained": queries @ test_vectors.T, "probe": np.asarray(fitted(test_vectors))}
    results: dict[str, dict[str, Scores]] = {}
    for pool, kept in (("all", explicit | True), ("implicit", ~explicit), ("explicit", explicit)):
        own = [person for person, keep in zip(test, kept, strict=True) if keep]
        results[pool] = {
            name: _scores(similarity[:, kept], emotions, own, explicit[kept])
            for name, similarity in similarities.items()
        }
    sizes = {"all": len(test), "implicit": int((~explicit).sum()), "explicit": int(explicit.sum())}
    before, after = results["all"].values()
    gain = precision_gain(similarities["untrained"], similarities["probe"], emotions, test)
    chance = {name: 100 * fmean(person.emotion == name for person in test) for name in after}
    means = {name: _mean(scores, MAIN_DEPTH, "precision") for name, scores in results["all"].items()}
    means["chance"] = fmean(chance.values())
    figures = {
        "precision_at_10": means,
        "gain": gain,
        "learning_rate": best[0],
        "temperature": best[1],
        "epoch": epoch,
        "events": sizes,
    }
    return Probed(
        f"On {len(test):,} held-out events, precision at {MAIN_DEPTH} is {means['probe']:.1f} with the probe and "
        f"{means['untrained']:.1f} without it ({tested(gain)}), where chance is {means['chance']:.1f}.",
        {
            "emotions": Part(results, _by_emotion(before, after, chance)),
            "retrieval": Part(figures, _summary(results, sizes, epoch)),
        },
    )


def _validated(similarity: Array, wanted: Array) -> tuple[float, float]:
    """Precision at the main depth. It often ties, and then the rank of all the right events decides."""
    ranked = np.take_along_axis(wanted, np.argsort(-similarity, axis=1, kind="stable"), axis=1)
    return ranked[:, :MAIN_DEPTH].sum(), -np.nonzero(ranked)[1].mean()


def precision_gain(before: Array, after: Array, emotions: Sequence[str], people: Sequence[Person]) -> Effect:
    """Scenes swap their places in the two rankings. The evidence is in the events, so three emotions are enough."""
    wanted = np.array([person.emotion for person in people]) == np.array(emotions)[:, None]
    ranks = np.argsort(-np.array([before, after]), kind="stable").argsort()[:, wanted.any(axis=1)]
    wanted, scenes = (
        wanted[wanted.any(axis=1)],
        np.unique([person.scene_id for person in people], return_inverse=True)[1],
    )
    # An event that is far down in both rankings reaches the top in no swap.
    near = np.argsort(ranks.min(axis=0), kind="stable")[:, : 10 * MAIN_DEPTH]
    first, second, right = (np.take_along_axis(own, near, axis=1) for own in (*ranks, wanted))
    moved, places = np.unique(scenes[near], return_inverse=True)

    def precision(own: Array) -> Array:
        top = np.argsort(own, kind="stable")[..., :MAIN_DEPTH]
        return np.asarray(100 * np.take_along_axis(right[None], top, axis=2).mean(axis=(1, 2)))

    def gain(signs: Array) -> Array:
        kept = signs[:, places] > 0
        return precision(np.where(kept, second, first)) - precision(np.where(kept, first, second))

    return swap_test(scenes.max() + 1, len(moved), gain)


def _event(person: Person) -> str:
    """The two people of a scene share a sentence, so the role must tell them apart."""
    return person.text if person.role == SPEAKER else f"For {person.role}: {person.text}"


def _scores(similarity: Array, emotions: Sequence[str], people: Sequence[Person], explicit: Array) -> Scores:
    scores: Scores = {}
    for emotion, row in zip(emotions, similarity, strict=True):
        if all(person.emotion != emotion for person in people):
            continue
        ranked, scores[emotion] = np.argsort(-row, kind="stable"), {}
        for depth in (depth for depth in DEPTHS if depth <= len(people)):
            right = [index for index in ranked[:depth] if people[index].emotion == emotion]
            scores[emotion][depth] = Retrieved(
                precision=100 * len(right) / depth,
                diversity=100 * _distinct([people[index] for index in right]) / len(right) if right else None,
                explicit=100 * explicit[right].mean() if right else None,
            )
    return scores


def _distinct(people: Sequence[Person]) -> int:
    """Two versions of a scene, and near-duplicates, are one event."""
    events = [(person.scene_id, gist(person.text, [person.role or ""])) for person in people]
    return sum(
        not any(scene == other or alike(text, earlier) for other, earlier in events[:index])
        for index, (scene, text) in enumerate(events)
    )


def _mean(scores: Scores, depth: int, measure: str) -> float | None:
    values = [v for own in scores.values() if depth in own and (v := getattr(own[depth], measure)) is not None]
    return float(np.mean(values)) if values else None


def _header(*first: str) -> list[str]:
    return [*first, *(f"{letter}@{depth}" for letter in "PD" for depth in DEPTHS)]


def _cells(scores: Scores) -> list[str | None]:
    means = (_mean(scores, depth, measure) for measure in ("precision", "diversity") for depth in DEPTHS)
    return [None if mean is None else f"{mean:.1f}" for mean in means]


def _summary(results: dict[str, dict[str, Scores]], sizes: dict[str, int], epoch: int) -> Section:
    share = _mean(results["all"]["probe"], MAIN_DEPTH, "explicit") or 0
    rows = [[pool, sizes[pool], name, *_cells(scores)] for pool, own in results.items() for name, scores in own.items()]
    return Section(
        title="Precision (P) and diversity (D), averaged over the emotions",
        text=f"An event is explicit if the leakage validator flags it: {sizes['explicit'] / sizes['all']:.0%} "
        f"of the events are, and {share:.0f}% of the probe's right ones at {MAIN_DEPTH}. A dash means too few "
        f"events. The probe is that of epoch {epoch}, the best on the validation split.",
        table=Table(header=_header("Pool", "Events", "Similarity"), rows=rows),
    )


def _by_emotion(before: Scores, after: Scores, chance: dict[str, float]) -> Section:
    series = {
        name: [own[MAIN_DEPTH].precision for own in scores.values()]
        for name, scores in (("untrained", before), ("probe", after))
    }
    return Section(
        title="The probe, by emotion",
        text="Chance is the emotion's share of the events.",
        table=Table(
            header=_header("Emotion", "Chance"),
            rows=[[name, f"{chance[name]:.1f}", *_cells({name: own})] for name, own in after.items()],
        ),
        plot=Bars(
            labels=list(after), series=series | {"chance": [*chance.values()]}, axis=f"precision at {MAIN_DEPTH}"
        ),
    )
