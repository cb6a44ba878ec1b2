"""Train each arm, then test it on the release's test split and on the outside sets."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.people import Person, by_split, has_all_splits, people_in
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
    # A text of an outside set is a scene of its own.
    scenes = {name: [person.scene_id or person.text for person in own] for name, own in tests.items()}
    trained, right = {}, defaultdict[str, dict[str, Array]](dict)
    for name in dict.fromkeys(settings.arms):
        histories, runs, results = [], [], {}
        for seed in range(settings.seed, settings.seed + settings.seeds):
            encoder = Encoder.untrained(settings.encoder, list(taxonomy.emotions), seed)
            validate = partial(_validation_accuracy, encoder, arms[name].validation, taxonomy)
            seeded = settings.model_copy(update={"seed": seed})
            histories.append(encoder.fit(f"Training on {name}, seed {seed}", arms[name].train, seeded, validate))
            if seed == settings.seed:
                encoder.save(out / name)
            runs.append({test_name: _right(encoder, own, taxonomy) for test_name, own in tests.items()})
        for test_name in tests:
            right[test_name][name], among_all = np.stack([run[test_name] for run in runs], axis=1)
            results[test_name] = accuracy(scenes[test_name], right[test_name][name], among_all)
        trained[name] = Trained(examples=len(arms[name].train), validation_by_epoch=histories[0], tests=results)
    sets = {
        name: TestSet(
            items=len(own),
            left_out=outside[name].left_out if name in outside else {},
            majority=_majority(own, taxonomy),
        )
        for name, own in tests.items()
    }
    comparisons = [one for name in tests for one in compare(name, scenes[name], right[name])]
    result = Transfer(settings=settings, sets=sets, arms=trained, comparisons=comparisons)
    write_text(out / RESULTS, result.model_dump_json(indent=1) + "\n")
    return result


def _arms(own: Arm, project: Project) -> dict[str, Arm]:
    settings = project.config.train
    if set(settings.arms) == {"release"}:
        return {"release": own}
    pool = read_outside("goemotions", OutsideSet(source=settings.goemotions), project).people
    other = matched_slice(pool, own, settings.seed)
    return {"release": own, "goemotions": other, "both": joined(own, other)}


def _right(encoder: Encoder, people: Sequence[Person], taxonomy: Taxonomy) -> Array:
    """Whether each answer is right: a row for the choice within the gold valence, and one for that among all."""
    return np.array(
        [
            [
                max(own, key=scores.__getitem__) == person.emotion
                for own in (taxonomy.options(person.emotion), taxonomy.emotions)
            ]
            for person, scores in zip(people, encoder.scores(people), strict=True)
        ]
    ).T


def _validation_accuracy(encoder: Encoder, people: Sequence[Person], taxonomy: Taxonomy) -> float:
    return 100 * float(_right(encoder, people, taxonomy)[0].mean())


def _majority(people: Sequence[Person], taxonomy: Taxonomy) -> float:
    counts = Counter(person.emotion for person in people)
    commonest = {taxonomy.valence(emotion): count for emotion, count in reversed(counts.most_common())}
    return 100 * sum(commonest.values()) / len(people)
