"""Train each arm, then test it on the release's test split and on the outside sets."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.people import Person, by_split, has_all_splits, only_opposite, people_in
from chiaroscuro.evaluation.rows import labelled_scenes
from chiaroscuro.evaluation.significance import Array
from chiaroscuro.evaluation.training.arms import Arm, joined, matched_slice
from chiaroscuro.evaluation.training.encoder import Encoder
from chiaroscuro.evaluation.training.outside import read_outside
from chiaroscuro.evaluation.training.results import TestSet, Trained, Transfer, accuracy, compare
from chiaroscuro.pipeline.config.sections import OutsideSet
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.taxonomy.emotions import Taxonomy

OWN_TEST = "test split"
RESULTS = "transfer.json"


class Marks(NamedTuple):
    """Whether each item was answered rightly, when choosing within the gold valence and among all emotions."""

    within_valence: Array
    all_emotions: Array


class ArmResult(NamedTuple):
    trained: Trained
    # By test set, with a row for each seed.
    marks: dict[str, Marks]


def train(file: Path, project: Project, out: Path) -> Transfer:
    """Run the experiment on the scenes in `file`. Each arm's checkpoint and the figures are written under `out`."""
    settings = project.config.train
    arm_names: list[str] = list(dict.fromkeys(settings.arms))
    for name in arm_names:
        checkpoint = out / name
        if checkpoint.exists():
            raise InputError(
                f"{checkpoint}: a checkpoint is there already. Remove it, or name another folder with --out."
            )
    rows, _ = labelled_scenes(file, project)
    people = people_in(only_opposite(rows))
    training, validation, test = by_split(people, 0.1, settings.seed)
    if not training:
        raise InputError(f"{file}: too few scenes to train, validate and test on. Name a larger set.")
    if not has_all_splits(people):
        notify(f"{file} lacks a train, val or test split, so its scenes were split 80/10/10 at random.")

    # Everything is read before any training, so that a wrong path costs no time.
    outside = {name: read_outside(name, layout, project) for name, layout in settings.outside.items()}
    tests = {OWN_TEST: test} | {name: outside_set.people for name, outside_set in outside.items()}
    arms = _arms(Arm(training, validation), project)
    results = {name: _train_arm(name, arms[name], tests, project, out) for name in arm_names}

    sets = {}
    comparisons = []
    for name, items in tests.items():
        left_out = outside[name].left_out if name in outside else {}
        sets[name] = TestSet(items=len(items), left_out=left_out, majority=_majority(items, project.taxonomy))
        right = {arm: result.marks[name].within_valence for arm, result in results.items()}
        comparisons += compare(name, _scenes_of(items), right)
    trained = {arm: result.trained for arm, result in results.items()}
    transfer = Transfer(settings=settings, sets=sets, arms=trained, comparisons=comparisons)
    write_text(out / RESULTS, transfer.model_dump_json(indent=1) + "\n")
    return transfer


def _arms(release: Arm, project: Project) -> dict[str, Arm]:
    settings = project.config.train
    if set(settings.arms) == {"release"}:
        return {"release": release}
    pool = read_outside("goemotions", OutsideSet(source=settings.goemotions), project).people
    goemotions = matched_slice(pool, release, settings.seed)
    return {"release": release, "goemotions": goemotions, "both": joined(release, goemotions)}


def _train_arm(name: str, arm: Arm, tests: Mapping[str, Sequence[Person]], project: Project, out: Path) -> ArmResult:
    """Train and test an arm once for each seed, and keep the first seed's checkpoint."""
    settings = project.config.train
    taxonomy = project.taxonomy
    histories = []
    runs: dict[str, list[Marks]] = {test: [] for test in tests}
    for seed in range(settings.seed, settings.seed + settings.seeds):
        encoder = Encoder.untrained(settings.encoder, list(taxonomy.emotions), seed)
        validate = partial(_validation_accuracy, encoder, arm.validation, taxonomy)
        seeded = settings.model_copy(update={"seed": seed})
        histories.append(encoder.fit(f"Training on {name}, seed {seed}", arm.train, seeded, validate))
        if seed == settings.seed:
            encoder.save(out / name)
        for test, items in tests.items():
            runs[test].append(_marks(encoder, items, taxonomy))

    marks = {}
    accuracies = {}
    for test, items in tests.items():
        within_valence = np.array([run.within_valence for run in runs[test]])
        all_emotions = np.array([run.all_emotions for run in runs[test]])
        marks[test] = Marks(within_valence, all_emotions)
        accuracies[test] = accuracy(_scenes_of(items), within_valence, all_emotions)
    return ArmResult(Trained(examples=len(arm.train), validation_by_epoch=histories[0], tests=accuracies), marks)


def _scenes_of(people: Sequence[Person]) -> list[str]:
    # A text of an outside set is a scene of its own.
    return [person.scene_id or person.text for person in people]


def _marks(encoder: Encoder, people: Sequence[Person], taxonomy: Taxonomy) -> Marks:
    within_valence = []
    all_emotions = []
    for person, scores in zip(people, encoder.scores(people), strict=True):
        within_valence.append(_best(taxonomy.of_its_valence(person.emotion), scores) == person.emotion)
        all_emotions.append(_best(taxonomy.emotions, scores) == person.emotion)
    return Marks(np.array(within_valence), np.array(all_emotions))


def _best(emotions: Iterable[str], scores: Mapping[str, float]) -> str:
    return max(emotions, key=scores.__getitem__)


def _validation_accuracy(encoder: Encoder, people: Sequence[Person], taxonomy: Taxonomy) -> float:
    return 100 * float(_marks(encoder, people, taxonomy).within_valence.mean())


def _majority(people: Sequence[Person], taxonomy: Taxonomy) -> float:
    """Return the accuracy of always naming each valence's commonest emotion."""
    most_by_valence: dict[str | None, int] = {}
    for emotion, count in Counter(person.emotion for person in people).most_common():
        most_by_valence.setdefault(taxonomy.valence(emotion), count)
    return 100 * sum(most_by_valence.values()) / len(people)
