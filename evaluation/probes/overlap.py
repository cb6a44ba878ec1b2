"""Whether models that picture emotions as the generator does score higher (after ToMStories)."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel
from sklearn.cluster import AgglomerativeClustering

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.asking import Respondent
from chiaroscuro.evaluation.benchmark.questions import Question, answer_all
from chiaroscuro.evaluation.probes.embedding import Embed
from chiaroscuro.evaluation.probes.result import Part, Probed, too_few
from chiaroscuro.evaluation.report.sections import Bars, Section, Table, p_value
from chiaroscuro.evaluation.significance import ALPHA, correlation
from chiaroscuro.pipeline.calls.request import object_schema
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.prompts.loader import user, variables

TOPS = (5, 10)
SIGNS_A_CALL = 5
CLUSTER_DISTANCE = 0.5
MIN_MODELS = 4
_TAIL = re.compile(r"[,;:(]| (?:or|and|while|when|as if|because|such as|in order|so that) ")
_SIZE = re.compile(r"(?i)(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z])")
# Emotion to the phrases that a model listed.
Indicators = Mapping[str, Sequence[str]]


class _Signs(BaseModel):
    signs: list[str]


def indicators(respondent: Respondent, emotions: Sequence[str], samples: int) -> Indicators:
    prompt = respondent.prompt("indicators", user=variables("emotion count"))
    signs = {"type": "array", "items": {"type": "string"}, "minItems": SIGNS_A_CALL, "maxItems": SIGNS_A_CALL}

    async def one(job: tuple[str, int]) -> list[str]:
        messages = [user(prompt.render("user", emotion=job[0].replace("_", " "), count=SIGNS_A_CALL))]
        schema = object_schema("signs", signs=signs)
        return (await respondent.record(_Signs, schema, messages, job[0], "indicators", str(job[1]), 1.0)).signs

    jobs = [(emotion, number) for emotion in emotions for number in range(samples)]
    found: dict[str, list[str]] = {emotion: [] for emotion in emotions}
    for (emotion, _), listed in zip(jobs, respondent.each("Listing signs", jobs, one), strict=True):
        found[emotion] += filter(None, (_TAIL.split(sign.lower())[0].strip(" .-") for sign in listed or ()))
    return found


def accuracies(tested: Mapping[str, Respondent], asked: Sequence[Question]) -> dict[str, float]:
    """A model that never answered has none."""
    answers = {name: answer_all(one, asked) for name, one in tested.items()}
    return {name: float(np.mean([answer.accuracy for answer in own])) for name, own in answers.items() if own}


def sizes_of(names: Sequence[str], given: Sequence[str]) -> dict[str, float]:
    """Billions of parameters, from MODEL=N or else from a name such as llama-8b."""
    sizes = {name: float(found[1]) for name in names if (found := _SIZE.search(name)) and float(found[1])}
    for name, _, size in (one.rpartition("=") for one in given):
        if name not in names or not re.fullmatch(r"\d*\.?\d+", size) or not float(size):
            raise InputError(f"--size {name}={size}: write it as MODEL=BILLIONS, for one of {', '.join(names)}.")
        sizes[name] = float(size)
    return sizes


def analyse(
    generator: str,
    listed: Mapping[str, Indicators],
    accuracies: Mapping[str, float],
    embed: Embed,
    sizes: Mapping[str, float] = {},
) -> Probed:
    """`listed` holds the generator's indicators too."""
    shares = _overlaps(generator, listed, embed)
    names = [name for name in accuracies if name in shares]
    if not names:
        return Probed(
            "No usable indicators were listed.", {"models": too_few("Overlap", "an indicator from two models")}
        )
    figures = {
        name: {f"top_{top}": shares[name][top] for top in TOPS} | {"accuracy": accuracies[name]} for name in names
    }
    overlap = {name: shares[name][TOPS[-1]] for name in names}
    section = Section(
        title=f"Overlap with {generator}",
        text="The share of a model's commonest clusters of behavioural indicators that the generator also has.",
        table=Table(
            header=["Model", *(f"Top {top}" for top in TOPS), "Accuracy", "Billions of parameters"],
            rows=[[name, *own.values(), sizes.get(name)] for name, own in figures.items()],
        ),
        plot=Bars(
            labels=names, series={"overlap": [*overlap.values()], "accuracy": [accuracies[n] for n in names]}, axis="%"
        ),
    )
    # The generator overlaps fully with itself, which says nothing.
    others, title = [name for name in names if name != generator], "Overlap against accuracy"
    parts = {"models": Part(figures, section)}
    if len(others) < MIN_MODELS:
        parts["correlation"] = too_few(title, f"{MIN_MODELS} models besides the generator")
        return Probed(
            f"With {plural(len(others), 'other model')}, there are too few to tell whether this set favours "
            "its generator's kind.",
            parts,
        )
    both = [overlap[name] for name in others], [accuracies[name] for name in others]
    if any(len(set(own)) == 1 for own in both):
        parts["correlation"] = too_few(title, "models that differ in overlap and in accuracy")
        return Probed("Too few of the models differ to tell whether this set favours its generator's kind.", parts)
    r, p = correlation(*both)
    found, text = {"r": r, "p": p}, f"Pearson's r is {r:.2f} over {len(others)} models ({p_value(p)})."
    if is_controlled := len(others) > MIN_MODELS and sizes.keys() >= set(others):
        r, p = correlation(*both, control=[math.log(sizes[name]) for name in others])
        found |= {"r_given_size": r, "p_given_size": p}
        text += f" With the logarithm of their size held fixed, it is {r:.2f} ({p_value(p)})."
    else:
        text += f" Holding size fixed needs {MIN_MODELS + 1} models, and --size for any whose name does not give it."
    parts["correlation"] = Part(found, Section(title=title, text=text))
    figure = f"r = {r:.2f}{' at equal size' * is_controlled}, {p_value(p)}"
    if r > 0 and p < ALPHA:
        finding = f"Models that overlap more with {generator} score higher ({figure}), so this set may favour them."
        return Probed(finding + " Their size was not held fixed, and may explain both." * (not is_controlled), parts)
    return Probed(f"Accuracy was not seen to rise with overlap with {generator} ({figure}).", parts)


def _overlaps(generator: str, listed: Mapping[str, Indicators], embed: Embed) -> dict[str, dict[int, float]]:
    shares: dict[str, list[list[float]]] = {name: [] for name in listed}
    for emotion in (emotion for emotion, own in listed[generator].items() if own):
        cluster = _clusters(sorted({phrase for own in listed.values() for phrase in own[emotion]}), embed)
        generators = {cluster[phrase] for phrase in listed[generator][emotion]}
        for name, own in listed.items():
            if ranked := Counter(cluster[phrase] for phrase in own[emotion]).most_common():
                shares[name].append(
                    [float(np.mean([found in generators for found, _ in ranked[:top]])) for top in TOPS]
                )
    return {
        name: dict(zip(TOPS, (100 * np.mean(own, axis=0)).tolist(), strict=True)) for name, own in shares.items() if own
    }


def _clusters(phrases: Sequence[str], embed: Embed) -> dict[str, int]:
    if len(phrases) == 1:
        return {phrases[0]: 0}
    model = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=CLUSTER_DISTANCE)
    return dict(zip(phrases, model.fit_predict(embed(phrases)).tolist(), strict=True))
