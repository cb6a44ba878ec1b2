"""Each test and interval on made-up data of our shape: two versions to a scene, two people to a version.

A test's simulation takes a random generator and whether to plant an effect, and says whether one was reported.
An interval's simulation says whether it held the true value.
"""

from functools import cache, partial

import numpy as np
from scipy.stats import norm

from chiaroscuro.evaluation import intervals
from chiaroscuro.evaluation.agreement import agreement
from chiaroscuro.evaluation.audit import findings, shortcuts
from chiaroscuro.evaluation.audit.cases import case_of
from chiaroscuro.evaluation.audit.confounds import confounds
from chiaroscuro.evaluation.benchmark import scoring
from chiaroscuro.evaluation.benchmark.questions import Response
from chiaroscuro.evaluation.people import Person
from chiaroscuro.evaluation.probes import against_people, contrasts, decoding, reasoning, retrieval, structure, variants
from chiaroscuro.evaluation.probes.chains import Chain, Swap
from chiaroscuro.evaluation.probes.dimensions import load_dimensions
from chiaroscuro.evaluation.probes.ratings import Rated, Ratings
from chiaroscuro.evaluation.significance import ALPHA, corrected, correlation
from chiaroscuro.evaluation.training import results
from chiaroscuro.pipeline.files.flat import read_rows
from chiaroscuro.pipeline.project import Project
from chiaroscuro.taxonomy.records import Agent, Row, Version

from balance import NEGATIVE, POSITIVE
from support import HUNDRED_SCENES

RULES = Project.open_or_default(None).rules
NAMES = np.array([*POSITIVE, *NEGATIVE])
PLACES = decoding.quadrants(NAMES.tolist(), RULES.taxonomy)
CAREBENCH = load_dimensions("carebench")
WIDTH = len(CAREBENCH.names)
UNEVEN = (0.4, 0.25, 0.2, 0.1, 0.05)


def gold(rng, scenes, shares=None):
    """By scene, version and person."""
    return np.repeat(rng.choice(5, (scenes, 1, 2), p=shares) + np.array([0, 5]), 2, axis=1)


def right(rng, scenes, accuracy):
    """Some scenes are harder, and a person is mostly read alike in both versions."""
    noise = sum(np.sqrt(w) * rng.normal(size=(scenes, *s)) for w, s in ((0.3, (1, 1)), (0.5, (1, 2)), (0.2, (2, 2))))
    return noise < norm.ppf(accuracy)


def guesses(rng, labels, accuracy):
    wrong = labels // 5 * 5 + (labels + rng.integers(1, 5, (len(labels), 1, 2))) % 5
    return np.where(right(rng, len(labels), accuracy), labels, wrong)


def counts(labels, guessed):
    wanted, named = np.eye(10)[labels], np.eye(10)[guessed]
    return np.stack([tally.sum(axis=(1, 2)) for tally in (wanted, named, wanted * named)], axis=1)


@cache
def true_f1(accuracy, shares):
    labels = gold(rng := np.random.default_rng(0), 50_000, shares)
    return scoring.macro_f1(counts(labels, guesses(rng, labels, accuracy)))


def f1_interval(rng, scenes, accuracy, shares=None):
    labels = gold(rng, scenes, shares)
    low, high = scoring.f1_interval(counts(labels, guesses(rng, labels, accuracy)))
    return low <= true_f1(accuracy, shares) <= high


def kappa_interval(rng, scenes, accuracy, shares=None):
    labels = gold(rng, scenes, shares)
    first, second = NAMES[labels], NAMES[guesses(rng, labels, accuracy)]
    rows = [
        Row(
            id=f"{n}-{v}",
            scene_id=str(n),
            version=Version(sentence="."),
            annotations={1: tuple(first[n, v]), 2: tuple(second[n, v])},
        )
        for n, v in np.ndindex(scenes, 2)
    ]
    found, p = agreement(rows, RULES.taxonomy).valences["positive"], np.array(shares or [0.2] * 5)
    chance = p @ (accuracy * p + (1 - accuracy) * (1 - p) / 4)
    (low, high), (least, most) = found.kappa_interval or (-1, 1), found.raw_interval
    return low <= (accuracy - chance) / (1 - chance) <= high and least <= accuracy <= most


def arm(rng, hardness, seeds, accuracy):
    """With several seeds, each one's accuracy is off by about 6 points. The mean over all seeds is `accuracy`."""
    spread = 0.2 * (seeds > 1)
    noise = 0.8 * hardness + 0.6 * rng.normal(size=(seeds, len(hardness))) + spread * rng.normal(size=(seeds, 1))
    return noise < norm.ppf(accuracy) * np.hypot(1, spread)


def items(rng, scenes):
    return [str(n // 4) for n in range(4 * scenes)], np.repeat(rng.normal(size=scenes), 4)


def training_interval(rng, scenes, seeds):
    ids, hardness = items(rng, scenes)
    found = arm(rng, hardness, seeds, 0.75)
    low, high = results.accuracy(ids, found, found).interval
    return low <= 75 <= high


def pilot_share(rng, scenes):
    low, high = intervals.share_interval(right(rng, scenes, 0.85)[:, :, 0].mean(axis=1).tolist())
    return low <= 0.85 <= high


def pilot_repairs(rng, scenes):
    low, high = intervals.total_interval(rng.binomial(4, np.where(rng.random(scenes) < 0.25, 0.5, 0.05)).tolist())
    return low <= scenes * 4 * (0.25 * 0.5 + 0.75 * 0.05) <= high


def leads(rng, planted, scenes, systems):
    labels = gold(rng, scenes)
    found = [counts(labels, guesses(rng, labels, 0.95 if planted and not n else 0.5)) for n in range(systems)]
    return any(
        lead.found for lead in corrected([scoring.f1_lead(a, b) for n, a in enumerate(found) for b in found[:n]])
    )


def arms(rng, planted, scenes, seeds):
    ids, hardness = items(rng, scenes)
    found = {name: arm(rng, hardness, seeds, 0.85 if planted and name == "a" else 0.6) for name in "abc"}
    return any(comparison.lead.found for comparison in results.compare("", ids, found))


def noise(rng, scenes):
    """On 1–5, with a part for the scene, for the person, and for the version."""
    return 3 + sum(
        size * rng.normal(size=(scenes, *s, WIDTH)) for size, s in ((0.5, (1, 1)), (0.6, (1, 2)), (0.2, (2, 2)))
    )


def rated(labels, values, prefix="", stated=lambda: None):
    values = values.round().clip(1, 5).tolist()
    rows = [
        Rated(f"{prefix}{n}-{v}/{s}", f"{n}-{v}", str(n), None, str(NAMES[labels[n, v, s]]), stated(), values[n][v][s])
        for n, v, s in np.ndindex(labels.shape)
    ]
    return Ratings(CAREBENCH, rows)


def appraisals(rng, scenes, valence=0.0, emotion=0.0, shares=UNEVEN, **options):
    labels, values = gold(rng, scenes, shares), noise(rng, scenes)
    values[..., :3] += valence * np.array([1, -1])[:, None]
    values[..., 3:13] += emotion * np.eye(10)[labels]
    return rated(labels, values, **options)


def any_found(part):
    return any(test["p"] < ALPHA for test in (part.figures or {}).values())


def components(rng, planted, scenes):
    return bool(structure.components(appraisals(rng, scenes, valence=planted))["components"].figures)


def emotions_differ(rng, planted, scenes):
    return bool(structure.distances(appraisals(rng, scenes, valence=planted)).figures["differing_dimensions"])


def decoded(rng, planted, scenes, classes):
    ratings = appraisals(rng, scenes, emotion=2 * planted, shares=None)
    return (
        decoding.predict(ratings, {name: name if classes == 10 else PLACES[name].valence for name in PLACES}).p < ALPHA
    )


def within_valence(rng, planted, scenes, shares):
    found = decoding.levels(appraisals(rng, scenes, valence=1, emotion=2 * planted, shares=shares), PLACES)
    return any(prediction.p < ALPHA for level, prediction in found.items() if prediction and "within" in level)


def near_emotions(rng, planted, scenes):
    return any_found(contrasts.near_emotions(appraisals(rng, scenes, valence=1, emotion=2 * planted), PLACES))


def two_people(rng, planted, scenes):
    return any_found(contrasts.two_people(appraisals(rng, scenes, valence=planted), RULES.taxonomy))


def stated(rng, planted, scenes):
    names = CAREBENCH.names[3:13] if planted else CAREBENCH.names
    ratings = appraisals(rng, scenes, emotion=2, stated=lambda: names[rng.integers(len(names))])
    prediction = decoding.predict(ratings, {name: name for name in PLACES})
    return decoding.stated_against_used(ratings, prediction).figures["p"] < ALPHA


def drift(rng, planted, scenes, paired):
    labels, values = gold(rng, scenes, UNEVEN), noise(rng, scenes)
    first, second = (values + 0.3 * (noise(rng, scenes) - 3) for _ in range(2))
    others = labels if paired else gold(rng, scenes // 2, UNEVEN)
    second = second if paired else noise(rng, scenes // 2) + 0.3 * (noise(rng, scenes // 2) - 3)
    second[..., :3] += planted * (0.5 if paired else 1.5)
    found = contrasts.drift(rated(labels, first), rated(others, second, "" if paired else "other"))
    return contrasts.drift_finding(found).startswith("They drift")


def chain(n, values, text=""):
    person = Person("", None, "joy", str(n), str(n // 2), str(n // 4))
    return Chain(person, "person", dict.fromkeys(CAREBENCH.steps, text), tuple(values), "joy")


def variance_gap(rng, planted, texts, samples, readers):
    def draw(size, spread):
        return (
            (
                centres[:, None]
                + spread * rng.normal(size=(texts, size, 1))
                + 0.3 * rng.normal(size=(texts, size, WIDTH))
            )
            .round()
            .clip(1, 5)
        )

    centres = rng.uniform(2, 4, (texts, WIDTH))
    rows = [
        Rated(str(n), "", "", None, "joy", None, reading)
        for n, values in enumerate(draw(readers, 1))
        for reading in values
    ]
    drawn = {str(n): list(values) for n, values in enumerate(draw(samples, 0.3 if planted else 1))}
    samples, observers = drawn, Ratings(CAREBENCH, rows)
    return against_people.spread(samples, observers).figures["variance_gap"].found


def pull(rng, planted, scenes):
    usual, swaps = noise(rng, scenes).reshape(-1, WIDTH), []
    for n, values in enumerate(usual):
        before, after = values + 0.5 * rng.normal(size=(2, WIDTH))
        after += 0.5 * planted * (usual[n ^ 1] - values)
        swaps.append(Swap([*CAREBENCH.steps][n % 5], chain(n, before), chain(n ^ 1, usual[n ^ 1]), chain(n, after)))
    return (
        reasoning.analyse([], swaps, CAREBENCH, {}, {}, RULES.taxonomy)
        .parts["swaps"]
        .figures["pulls"]["own ratings"]
        .found
    )


def against_ratings(rng, planted, scenes):
    """Without the effect, the model's error is as large as the constant baseline's."""
    truth = noise(rng, scenes).reshape(-1, WIDTH)
    error = truth.std(axis=0) * rng.normal(size=truth.shape) * (0.5 if planted else 1)
    people = Ratings(CAREBENCH, [Rated(str(n), "", "", None, "joy", None, values) for n, values in enumerate(truth)])
    chains = [chain(n, values) for n, values in enumerate(truth + error)]
    return against_people.error(chains, {"person": people}).figures["person"]["gain"].found


def against_words(rng, planted, scenes):
    model, people = (np.repeat(rng.integers(30, size=(2 * scenes, 8)), 2, axis=0).astype(str) for _ in range(2))
    people[:, : 2 * planted] = model[:, : 2 * planted]
    rows = [
        Rated(str(n), "", "", None, "joy", None, (), (), {"control": " ".join(wording)})
        for n, wording in enumerate(people)
    ]
    chains = [chain(n, (), " ".join(wording)) for n, wording in enumerate(model)]
    return (
        against_people.wording(chains, {"person": Ratings(CAREBENCH, rows)}).figures["person"]["control"]["gain"].found
    )


def lean(rng, planted, scenes):
    """Without the effect, the model reads only the event, which implies joy."""
    answered = {}
    for n in range(2 * scenes):
        for kind, shown, spoken in (("conflicted", "joy", "fear"), ("mirrored", "fear", "joy")):
            version = Version(sentence=".", agents=(Agent(gold=shown), Agent()))
            row = Row(id=f"{n}-{kind}", scene_id=str(n // 2), version=version, spoken=(spoken, None))
            answered[row.id] = Response(row, [(shown if planted else "joy") if rng.random() < 0.8 else "pride"])
    return variants.speech_or_behaviour(answered).figures["lean"].found


def tellings(rng, planted, scenes):
    first, second = (right(rng, scenes, accuracy).mean(axis=2) for accuracy in (0.5, 0.9 if planted else 0.5))
    return variants.effect((str(n), second[n, v] - first[n, v]) for n, v in np.ndindex(scenes, 2)).found


def overlap(rng, planted, models):
    """Larger models overlap more and score higher."""
    size = rng.normal(size=models)
    shared = size + 0.5 * rng.normal(size=models)
    accuracy = size + 0.3 * rng.normal(size=models) + 2 * planted * shared
    return correlation(shared.tolist(), accuracy.tolist(), control=size.tolist())[1] < ALPHA


def retrieved(rng, planted, scenes, emotions):
    labels = np.repeat(rng.integers(emotions, size=scenes), 2)
    people = [Person("", None, str(label), scene_id=str(n // 2)) for n, label in enumerate(labels)]
    before, after = (
        skill * np.eye(emotions)[:, labels]
        + np.repeat(rng.normal(size=(emotions, scenes)), 2, axis=1)
        + 0.3 * rng.normal(size=(emotions, 2 * scenes))
        for skill in (0.3, 2.5 if planted else 0.3)
    )
    return retrieval.precision_gain(before, after, [*map(str, range(emotions))], people).found


@cache
def example_cases():
    return [case_of(row, RULES) for row in read_rows(HUNDRED_SCENES)]


def audited(rng, planted, scenes):
    """The example sentences, with labels and places drawn at random. The effect is a word for each emotion."""
    labels, cases, sides = NAMES[gold(rng, scenes)], [], rng.random((scenes, 3)) < 0.5
    for n, case in enumerate(example_cases()[: 2 * scenes]):
        pair, (is_a, first, turned) = tuple(labels[n // 2, 0].tolist()), sides[n // 2].tolist()
        sentence, order = case.sentence + f" x{pair[0]} x{pair[1]}" * planted, -1 if turned else 1
        cases.append(
            case._replace(
                sentence=sentence,
                pair=pair,
                a_is_positive=is_a,
                positive_first=first,
                roles=case.roles[::order],
                names=case.names[::order],
            )
        )
    shortcut = [*findings.of_shortcuts(shortcuts.baselines(cases), shortcuts.cues(cases), {})]
    return bool(shortcut) or any(test.raised for test in confounds(cases))


def _cases(simulation, *settings):
    return [partial(simulation, **setting) for setting in settings]


def _sizes(simulation, *scenes, **fixed):
    return _cases(simulation, *({"scenes": n} | fixed for n in scenes))


def _scored(simulation):
    kinds = ((0.2, None), (0.6, None), (0.8, UNEVEN), (0.95, None))
    return [case for a, shares in kinds for case in _sizes(simulation, 6, 10, 20, 100, accuracy=a, shares=shares)]


INTERVALS = {
    "Macro-F1": _scored(f1_interval),
    "κ and raw agreement": _scored(kappa_interval),
    "Accuracy after training, one seed": _sizes(training_interval, 3, 10, 100, seeds=1),
    "The same, three seeds": _sizes(training_interval, 10, 100, 1000, seeds=3),
    "Pilot: shares": _sizes(pilot_share, 5, 20, 100),
    "Pilot: repairs and calls": _sizes(pilot_repairs, 5, 20, 100),
}
# In each list, the last case is the one on which the planted effect is measured.
TESTS = {
    "Lead between two systems": _sizes(leads, 10, 20, systems=2),
    "Any lead among 11 systems": _sizes(leads, 20, 50, systems=11),
    "Training arms, one seed": _sizes(arms, 10, 50, seeds=1),
    "Training arms, 3 and 5 seeds": [*_sizes(arms, 10, 1000, seeds=3), *_sizes(arms, 100, seeds=5)],
    "Any confound or shortcut in the audit": _sizes(audited, 25, 60),
    "Components": _sizes(components, 25, 100),
    "Dimensions on which emotions differ": _sizes(emotions_differ, 30, 100),
    "From ratings to valence and to emotion": [*_sizes(decoded, 25, 100, classes=2), *_sizes(decoded, 50, classes=10)],
    "The same within a valence": [
        *_sizes(within_valence, 30, shares=UNEVEN),
        *_sizes(within_valence, 100, shares=None),
    ],
    "Near emotions": _sizes(near_emotions, 30, 100),
    "Stated against used": _sizes(stated, 100),
    "Where the two people part": _sizes(two_people, 12, 50),
    "Drift, the same people": _sizes(drift, 12, 50, paired=True),
    "Drift, other people": _sizes(drift, 40, 100, paired=False),
    "Pull of a swapped step": _sizes(pull, 8, 25),
    "Error against people's ratings": _sizes(against_ratings, 8, 25),
    "Reasoning against people's": _sizes(against_words, 8, 25),
    "Variance gap, groups of 2 to 10": _cases(
        variance_gap, *({"texts": t, "samples": s, "readers": r} for t, s, r in ((10, 10, 2), (100, 2, 5), (30, 10, 3)))
    ),
    "Speech against behaviour": _sizes(lean, 100, 20),
    "Gaps between tellings and views": _sizes(tellings, 8, 25),
    "Overlap at equal size": _cases(overlap, {"models": 5}, {"models": 10}),
    "Retrieval, 10 and 3 emotions": [*_sizes(retrieved, 20, emotions=10), *_sizes(retrieved, 150, emotions=3)],
}


def rate(simulation, runs, *arguments):
    return float(np.mean([simulation(np.random.default_rng(seed), *arguments) for seed in range(runs)]))
