"""Whether models that picture emotions as the generator does score higher (after ToMStories)."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel
from sklearn.cluster import AgglomerativeClustering

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.asking import Respondent, Subject
from chiaroscuro.evaluation.benchmark.questions import Question, answer_all
from chiaroscuro.evaluation.probes.embedding import Embed
from chiaroscuro.evaluation.probes.result import Part, Probed, too_few
from chiaroscuro.evaluation.report.sections import Bars, Cell, Section, Table, p_value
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
_CORRELATION_TITLE = "Overlap against accuracy"
# Emotion to the phrases that a model listed.
Indicators = Mapping[str, Sequence[str]]


class _Signs(BaseModel):
    signs: list[str]


def indicators(respondent: Respondent, emotions: Sequence[str], samples: int) -> Indicators:
    """Ask a model, `samples` times for each emotion, for the signs by which it shows."""
    prompt = respondent.prompt("indicators", user=variables("emotion count"))
    signs = {"type": "array", "items": {"type": "string"}, "minItems": SIGNS_A_CALL, "maxItems": SIGNS_A_CALL}
    schema = object_schema("signs", signs=signs)

    async def list_signs(job: tuple[str, int]) -> list[str]:
        emotion, number = job
        messages = [user(prompt.render("user", emotion=emotion.replace("_", " "), count=SIGNS_A_CALL))]
        reply = await respondent.record(
            _Signs, schema, messages, Subject(emotion), "indicators", str(number), temperature=1.0
        )
        return reply.signs

    jobs = [(emotion, number) for emotion in emotions for number in range(samples)]
    phrases: dict[str, list[str]] = {emotion: [] for emotion in emotions}
    for (emotion, _), listed in zip(jobs, respondent.each("Listing signs", jobs, list_signs), strict=True):
        for sign in listed or ():
            if phrase := _first_clause(sign):
                phrases[emotion].append(phrase)
    return phrases


def _first_clause(sign: str) -> str:
    return _TAIL.split(sign.lower())[0].strip(" .-")


def accuracies(tested: Mapping[str, Respondent], asked: Sequence[Question]) -> dict[str, float]:
    """Return each model's accuracy on the questions. A model that never answered is left out."""
    by_model = {}
    for name, respondent in tested.items():
        if answers := answer_all(respondent, asked):
            by_model[name] = float(np.mean([answer.accuracy for answer in answers]))
    return by_model


def sizes_of(names: Sequence[str], given: Sequence[str]) -> dict[str, float]:
    """Return the models' billions of parameters, from MODEL=N or else from a name such as llama-8b."""
    sizes = {}
    for name in names:
        in_name = _SIZE.search(name)
        if in_name and float(in_name[1]):
            sizes[name] = float(in_name[1])
    for option in given:
        name, _, size = option.rpartition("=")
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
    """Set each model's overlap with the generator against its accuracy. `listed` has the generator's indicators too."""
    shares = _overlaps(generator, listed, embed)
    accuracies = {name: accuracy for name, accuracy in accuracies.items() if name in shares}
    if not accuracies:
        return Probed(
            "No usable indicators were listed.", {"models": too_few("Overlap", "an indicator from two models")}
        )
    models = _models_part(generator, shares, accuracies, sizes)
    # The generator overlaps fully with itself, which says nothing.
    overlaps = {name: shares[name][TOPS[-1]] for name in accuracies if name != generator}
    finding, correlated = _correlated(generator, overlaps, accuracies, sizes)
    return Probed(finding, {"models": models, "correlation": correlated})


def _models_part(
    generator: str, shares: Mapping[str, dict[int, float]], accuracies: Mapping[str, float], sizes: Mapping[str, float]
) -> Part:
    figures = {}
    rows: list[list[Cell]] = []
    for name, accuracy in accuracies.items():
        figures[name] = {f"top_{top}": shares[name][top] for top in TOPS} | {"accuracy": accuracy}
        rows.append([name, *figures[name].values(), sizes.get(name)])
    series = {"overlap": [shares[name][TOPS[-1]] for name in accuracies], "accuracy": list(accuracies.values())}
    section = Section(
        title=f"Overlap with {generator}",
        text="The share of a model's commonest clusters of behavioural indicators that the generator also has.",
        table=Table(header=["Model", *(f"Top {top}" for top in TOPS), "Accuracy", "Billions of parameters"], rows=rows),
        plot=Bars(labels=list(accuracies), series=series, axis="%"),
    )
    return Part(figures, section)


def _correlated(
    generator: str, overlaps: Mapping[str, float], accuracies: Mapping[str, float], sizes: Mapping[str, float]
) -> tuple[str, Part]:
    """Correlate overlap with accuracy over the models in `overlaps`, and return the finding with its part."""
    names = list(overlaps)
    if len(names) < MIN_MODELS:
        finding = (
            f"With {plural(len(names), 'other model')}, there are too few to tell whether this set favours "
            "its generator's kind."
        )
        return finding, too_few(_CORRELATION_TITLE, f"{MIN_MODELS} models besides the generator")
    overlap = [overlaps[name] for name in names]
    accuracy = [accuracies[name] for name in names]
    if len(set(overlap)) == 1 or len(set(accuracy)) == 1:
        finding = "Too few of the models differ to tell whether this set favours its generator's kind."
        return finding, too_few(_CORRELATION_TITLE, "models that differ in overlap and in accuracy")

    r, p = correlation(overlap, accuracy)
    figures = {"r": r, "p": p}
    text = f"Pearson's r is {r:.2f} over {len(names)} models ({p_value(p)})."
    at_equal_size = len(names) > MIN_MODELS and all(name in sizes for name in names)
    if at_equal_size:
        r, p = correlation(overlap, accuracy, control=[math.log(sizes[name]) for name in names])
        figures |= {"r_given_size": r, "p_given_size": p}
        text += f" With the logarithm of their size held fixed, it is {r:.2f} ({p_value(p)})."
    else:
        text += f" Holding size fixed needs {MIN_MODELS + 1} models, and --size for any whose name does not give it."
    return _finding(generator, r, p, at_equal_size), Part(figures, Section(title=_CORRELATION_TITLE, text=text))


def _finding(generator: str, r: float, p: float, at_equal_size: bool) -> str:
    condition = " at equal size" if at_equal_size else ""
    figure = f"r = {r:.2f}{condition}, {p_value(p)}"
    if r > 0 and p < ALPHA:
        finding = f"Models that overlap more with {generator} score higher ({figure}), so this set may favour them."
        if not at_equal_size:
            finding += " Their size was not held fixed, and may explain both."
        return finding
    return f"Accuracy was not seen to rise with overlap with {generator} ({figure})."


def _overlaps(generator: str, listed: Mapping[str, Indicators], embed: Embed) -> dict[str, dict[int, float]]:
    """Return, by model and for each of TOPS, the percentage of its commonest clusters that the generator also has.

    It is the mean over the emotions for which both listed something.
    """
    shares: dict[str, list[list[float]]] = {name: [] for name in listed}
    for emotion, generators_phrases in listed[generator].items():
        if not generators_phrases:
            continue
        phrases_by_model = {name: by_emotion[emotion] for name, by_emotion in listed.items()}
        cluster_of = _clusters(sorted(set[str]().union(*phrases_by_model.values())), embed)
        generators_clusters = {cluster_of[phrase] for phrase in generators_phrases}
        for name, phrases in phrases_by_model.items():
            if phrases:
                ranked = Counter(cluster_of[phrase] for phrase in phrases).most_common()
                is_shared = [cluster in generators_clusters for cluster, _ in ranked]
                shares[name].append([float(np.mean(is_shared[:top])) for top in TOPS])
    means = {name: 100 * np.mean(by_emotion, axis=0) for name, by_emotion in shares.items() if by_emotion}
    return {name: dict(zip(TOPS, by_top.tolist(), strict=True)) for name, by_top in means.items()}


def _clusters(phrases: Sequence[str], embed: Embed) -> dict[str, int]:
    """Give each phrase the number of its cluster of like meanings."""
    if len(phrases) == 1:
        return {phrases[0]: 0}
    model = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=CLUSTER_DISTANCE)
    return dict(zip(phrases, model.fit_predict(embed(phrases)).tolist(), strict=True))
