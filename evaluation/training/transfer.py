"""Train each arm, then test it on the release's test split and on the outside sets."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from scipy import stats

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.people import Person, by_split, has_all_splits, people_in
from chiaroscuro.evaluation.report.sections import Bars, Section, Table
from chiaroscuro.evaluation.rows import labelled_scenes
from chiaroscuro.evaluation.training.arms import Arm, joined, matched_slice
from chiaroscuro.evaluation.training.encoder import Encoder
from chiaroscuro.evaluation.training.outside import read_outside
from chiaroscuro.pipeline.config.sections import OutsideSet, Train
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Record

OWN_TEST = "test split"
RESULTS = "transfer.json"


class Accuracy(Record):
    within_valence: float
    interval: tuple[float, float]
    all_emotions: float


class Trained(Record):
    examples: int
    validation_by_epoch: list[float]
    tests: dict[str, Accuracy]


class TestSet(Record):
    items: int
    left_out: dict[str, int]
    # The accuracy of always naming each valence's commonest emotion.
    majority: float


class Transfer(Record):
    settings: Train
    sets: dict[str, TestSet]
    arms: dict[str, Trained]


def train(file: Path, project: Project, out: Path) -> Transfer:
    settings, taxonomy = project.config.train, project.taxonomy
    for taken in (out / arm for arm in settings.arms if (out / arm).exists()):
        raise InputError(f"{taken}: a checkpoint is there already. Remove it, or name another folder with --out.")
    people = people_in(labelled_scenes(file, taxonomy))
    training, validation, test = by_split(people, 0.1, settings.seed)
    if not training:
        raise InputError(f"{file}: too few scenes to train, validate and test on. Name a larger set.")
    if not has_all_splits(people):
        notify(f"{file} lacks a train, val or test split, so its scenes were split 80/10/10 at random.")
    # Everything is read before any training, so that a wrong path costs no time.
    outside = {name: read_outside(name, layout, project) for name, layout in settings.outside.items()}
    tests = {OWN_TEST: test} | {name: found.people for name, found in outside.items()}
    arms = _arms(Arm(training, validation), project)
    trained = {}
    for name in dict.fromkeys(settings.arms):
        encoder = Encoder.untrained(settings.encoder, list(taxonomy.emotions), settings.seed)
        validate = partial(_validation_accuracy, encoder, arms[name].validation, taxonomy)
        history = encoder.fit(f"Training on {name}", arms[name].train, settings, validate)
        encoder.save(out / name)
        results = {test_name: _accuracy(encoder, own, taxonomy) for test_name, own in tests.items()}
        trained[name] = Trained(examples=len(arms[name].train), validation_by_epoch=history, tests=results)
    sets = {
        name: TestSet(
            items=len(own),
            left_out=outside[name].left_out if name in outside else {},
            majority=_majority(own, taxonomy),
        )
        for name, own in tests.items()
    }
    result = Transfer(settings=settings, sets=sets, arms=trained)
    write_text(out / RESULTS, result.model_dump_json(indent=1) + "\n")
    return result


def sections(result: Transfer) -> list[Section]:
    arms = result.arms

    def table(cell: Callable[[Accuracy], str]) -> list[list[str | int]]:
        return [
            [name, own.items, *(cell(arm.tests[name]) for arm in arms.values())] for name, own in result.sets.items()
        ]

    within = table(lambda found: "{:.1f} ({:.0f}–{:.0f})".format(found.within_valence, *found.interval))
    sizes = ", ".join(f"{name} {arm.examples:,}" for name, arm in arms.items())
    return [
        Section(
            title="Accuracy within the gold valence",
            text=f"With 95% intervals, from one seed. Training examples: {sizes}.",
            table=Table(
                header=["Tested on", "Items", *arms, "Majority"],
                rows=[[*row, f"{own.majority:.1f}"] for row, own in zip(within, result.sets.values(), strict=True)],
            ),
            plot=Bars(
                labels=list(result.sets),
                series={name: [found.within_valence for found in arm.tests.values()] for name, arm in arms.items()},
                axis="accuracy",
            ),
        ),
        Section(
            title="Accuracy among all emotions",
            table=Table(header=["Tested on", "Items", *arms], rows=table(lambda found: f"{found.all_emotions:.1f}")),
        ),
    ]


def _arms(own: Arm, project: Project) -> dict[str, Arm]:
    settings = project.config.train
    if set(settings.arms) == {"release"}:
        return {"release": own}
    pool = read_outside("goemotions", OutsideSet(source=settings.goemotions), project).people
    other = matched_slice(pool, own, settings.seed)
    return {"release": own, "goemotions": other, "both": joined(own, other)}


def _accuracy(encoder: Encoder, people: Sequence[Person], taxonomy: Taxonomy) -> Accuracy:
    within = among_all = 0
    for person, scores in zip(people, encoder.scores(people), strict=True):
        within += max(taxonomy.options(person.emotion), key=scores.__getitem__) == person.emotion
        among_all += max(taxonomy.emotions, key=scores.__getitem__) == person.emotion
    low, high = stats.binomtest(within, len(people)).proportion_ci(method="wilson")
    share = 100 / len(people)
    return Accuracy(within_valence=within * share, interval=(100 * low, 100 * high), all_emotions=among_all * share)


def _validation_accuracy(encoder: Encoder, people: Sequence[Person], taxonomy: Taxonomy) -> float:
    return _accuracy(encoder, people, taxonomy).within_valence


def _majority(people: Sequence[Person], taxonomy: Taxonomy) -> float:
    counts = Counter(person.emotion for person in people)
    commonest = {taxonomy.valence(emotion): count for emotion, count in reversed(counts.most_common())}
    return 100 * sum(commonest.values()) / len(people)
