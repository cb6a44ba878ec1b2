"""From the audit's figures to findings: what is wrong, worst first, and what to do about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from scipy.stats import binomtest

from chiaroscuro.evaluation.audit import repetition, shortcuts
from chiaroscuro.evaluation.audit.cases import Finding
from chiaroscuro.evaluation.audit.confounds import ALPHA, Test
from chiaroscuro.evaluation.audit.mixed import ALL_CONTRASTS
from chiaroscuro.evaluation.audit.stock_ways import StockWay
from chiaroscuro.evaluation.audit.words import MIN_SCENES
from chiaroscuro.pipeline.plan.quotas import emotion_shares
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import plural

# How far an emotion may be from its share, beyond one scene.
IMBALANCE = 0.1
COMMON_FRAME = 0.4
VALENCE_SHORTCUT = 60
# Points of accuracy above always naming the commonest emotion.
EMOTION_SHORTCUT = 12
# Some of the signal in words is in the nature of the task. This many points above people's own accounts is not.
ABOVE_PEOPLE = 10
WORDS_NAMED = 6
CUES_NAMED = 2

# These let a model score without understanding. Both tables go from the worst down. Each remedy is to drop the scenes
# that `culprits.py` names, and to build new ones.
_SHORTCUTS = {
    "word_shortcut": "Replace the scenes that words give away most: editing their words leaves their situations. "
    "Until then, compare any score with the bag of words, not with chance.",
    "role_shortcut": "Replace the scenes whose roles tell how a person fares, or reword those roles. Until then, "
    "compare any score with the role-only baseline.",
    "pair_confound": "Replace the surplus scenes of such pairs. Until then, ask for each person's emotion on its own.",
    "position_shortcut": "Replace the scenes that make the lean. Until then, never leave a model to work out who is "
    "the positive person.",
    "slot_mode_confound": "Replace the scenes that make the lean. Until then, compare the modes only with the two "
    "people shuffled.",
    "slot_valence": "Replace the scenes that make the lean. Until then, shuffle the two people when testing a model.",
    "mention_order": "Replace the scenes that make the lean. Until then, tell a model who is the positive person.",
    "name_valence": "Replace the scenes with such names, or give their people other names.",
    "name_concentration": "Replace the scenes with such names, or give their people other names.",
    "split_leak": "Replace all but one scene of each group. Until then, do not train on one and test on another.",
}
_REMEDIES = _SHORTCUTS | {
    "invalid_rows": "Correct them or replace them. The validate command of chiaroscuro shows each fault.",
    "near_duplicates": "Replace all but one scene of each group.",
    "stock_way": "Replace the scenes that have this way. New drafts are asked for other ways.",
    "emotion_imbalance": "A release leaves the surplus scenes out by itself. To even out this set instead, replace "
    "them. Until then, report macro-F1.",
    "repeated_frame": "Replace some of these scenes, best with another prompt or model. Until then, expect scores to "
    "hold less well on other sentences.",
}
CODES = list(_REMEDIES)
# For each baseline, the code of its finding, and what it is allowed to see.
_CODE_OF = {
    shortcuts.BAG_OF_WORDS: "word_shortcut",
    shortcuts.ROLE_ONLY: "role_shortcut",
    shortcuts.POSITION_ONLY: "position_shortcut",
}
_SEEN_BY = {
    shortcuts.BAG_OF_WORDS: "single words,",
    shortcuts.ROLE_ONLY: "the roles,",
    shortcuts.POSITION_ONLY: "a person's place in the row and in the sentence, and the scene's mode,",
}


class Claim(NamedTuple):
    """One sentence of a finding, with the p-value that backs it."""

    text: str
    p: float


def finding(code: str, message: str, p: float | None = None) -> Finding:
    return Finding(code=code, message=message, remedy=_REMEDIES[code], p=p)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=_rank)


def _rank(fault: Finding) -> int:
    # Words and roles are equally bad, so they stay in the order of their strength.
    code = "word_shortcut" if fault.code == "role_shortcut" else fault.code
    return list(_REMEDIES).index(code)


def imbalance(counts: dict[str, int], project: Project) -> Iterator[Finding]:
    """Yield a finding for each valence in which some emotion is far from its share."""
    is_mixed = project.taxonomy.is_mixed
    for shares in emotion_shares(project.taxonomy, project.config.weights):
        total = sum(counts[name] for name in shares)
        excess = {name: counts[name] - total * float(share) for name, share in shares.items()}
        tolerance = {name: max(1, IMBALANCE * total * float(share)) for name, share in shares.items()}
        if any(abs(excess[name]) >= tolerance[name] for name in shares):
            least = min(excess, key=excess.__getitem__)
            most = max(excess, key=excess.__getitem__)
            whole = plural(total, "person", "people") + " of one valence" if is_mixed else plural(total, "scene")
            message = f"Of {whole}, {counts[most]:,} have {most} and {counts[least]:,} have {least}."
            if shares[most] != shares[least]:
                message += f" Their weights ask for {float(shares[most]):.0%} and {float(shares[least]):.0%}."
            yield finding("emotion_imbalance", message)


def of_shortcuts(
    baselines: Sequence[shortcuts.Baseline], cues: Sequence[shortcuts.Cue], words: Mapping[str, Sequence[str]]
) -> Iterator[Finding]:
    """Yield a finding for each kind of shortcut that works on this set, the strongest first."""
    claims: dict[str, list[Claim]] = {name: [] for name in _CODE_OF}
    strength = dict.fromkeys(_CODE_OF, 0.0)
    for baseline in baselines:
        kind = baseline.name.removesuffix(ALL_CONTRASTS)
        # People's own accounts have one person, so they are no measure for the words of a mixed set.
        if baseline.name != shortcuts.BAG_OF_WORDS + ALL_CONTRASTS:
            strength[kind] = max(strength[kind], _strength(baseline))
            claims[kind] += _claims(baseline, words)
    for cue in cues[:CUES_NAMED]:
        if cue.p < ALPHA:
            text = f"'{cue.word}' is in {cue.share:.0%} of the sentences for {cue.emotion}."
            claims[shortcuts.BAG_OF_WORDS].append(Claim(text, cue.p))
    for name in sorted(claims, key=lambda name: -strength[name]):
        if claims[name]:
            message = " ".join(claim.text for claim in claims[name])
            yield finding(_CODE_OF[name], message, min(claim.p for claim in claims[name]))


def _strength(baseline: shortcuts.Baseline) -> float:
    """Return how much of the way from guessing to a perfect score a baseline goes, on its better task."""
    on_valence = (baseline.valence_accuracy or 0) / 50 - 1
    on_emotion = (baseline.emotion_accuracy - baseline.commonest) / max(100 - baseline.commonest, 1)
    return max(on_valence, on_emotion)


def _claims(baseline: shortcuts.Baseline, words: Mapping[str, Sequence[str]]) -> Iterator[Claim]:
    """Yield a claim for each task on which a baseline is both well above guessing and significantly so."""
    seen = _SEEN_BY[baseline.name.removesuffix(ALL_CONTRASTS)]
    valence = baseline.valence_accuracy or 0
    if valence >= VALENCE_SHORTCUT:
        p = _p_above(valence, 50, baseline.scenes)
        if p < ALPHA:
            yield Claim(f"From nothing but {seen} a model finds the positive person {valence:.0f}% of the time.", p)

    if baseline.beside_people:
        yield from _claim_of_words(baseline.beside_people, baseline, words)
    elif baseline.emotion_accuracy >= baseline.commonest + EMOTION_SHORTCUT:
        p = _p_above(baseline.emotion_accuracy, baseline.commonest, 2 * baseline.scenes)
        if p < ALPHA:
            text = (
                f"From nothing but {seen} a model names the emotion {baseline.emotion_accuracy:.0f}% of the time, "
                f"against {baseline.commonest:.0f}% by guessing."
            )
            yield Claim(text, p)


def _claim_of_words(
    compared: shortcuts.BesidePeople, baseline: shortcuts.Baseline, words: Mapping[str, Sequence[str]]
) -> Iterator[Claim]:
    p = _p_above(compared.accuracy, compared.people, 2 * compared.scenes)
    if compared.accuracy < compared.people + ABOVE_PEOPLE or p >= ALPHA:
        return
    text = (
        f"From single words alone, a model names the emotion {baseline.emotion_accuracy:.0f}% of the time, against "
        f"{baseline.commonest:.0f}% by guessing. {beside_people(baseline)}"
    )
    if named := [f"'{telling[0]}' for {emotion}" for emotion, telling in words.items() if telling]:
        text += f" It goes by {', '.join(named[:WORDS_NAMED])}."
    yield Claim(text, p)


def beside_people(baseline: shortcuts.Baseline) -> str:
    """Say what a bag of words scores on people's own accounts, at a size at which both were measured."""
    compared = baseline.beside_people
    if not compared:
        return ""
    if compared.scenes == baseline.scenes:
        return f"On as many of people's own accounts, a bag of words gets about {compared.people:.0f}%."
    return (
        f"On {compared.scenes:,} of these scenes a bag of words gets {compared.accuracy:.0f}%, and on as many of "
        f"people's own accounts about {compared.people:.0f}%."
    )


def of_stock_ways(stock: Sequence[StockWay]) -> Iterator[Finding]:
    for way in stock:
        yield finding("stock_way", f"{way.share:.0%} of the scenes for {way.emotion} have the way '{way.way}'.")


def _p_above(accuracy: float, chance: float, trials: int) -> float:
    return float(binomtest(round(accuracy / 100 * trials), trials, chance / 100, alternative="greater").pvalue)


def frames(diversity: repetition.Diversity, rows: int) -> Iterator[Finding]:
    """Yield a finding for each opening or linking word that too many of the sentences share."""
    if rows < MIN_SCENES:
        return
    for verb, shares in (("open with", diversity.openings), ("hold", diversity.links)):
        for word, share in shares.items():
            if share >= COMMON_FRAME:
                yield finding("repeated_frame", f"{share:.0%} of the sentences {verb} '{word}'.")


def verdict(findings: Sequence[Finding], tests: Sequence[Test], scenes: int, spares: int) -> str:
    """Sum an audit up in a few sentences. `findings` must have the worst first."""
    covered = plural(scenes, "scene")
    if spares:
        covered += f", {plural(spares, 'spare')} included"
    if findings:
        worst, *lesser = findings
        text = f"{worst.message} {_how_many_more(len(lesser))} in {covered}."
        if worst.code in _SHORTCUTS:
            return f"A model could score here without understanding. {text}"
        text += " No confound or shortcut was found."
    else:
        text = f"No confound found in {covered}, and no other fault."
    untested = sum(1 for test in tests if test.p is None)
    if untested:
        text += f" {untested} of the {len(tests)} confound tests could not run on these rows."
    if scenes < MIN_SCENES:
        text += " With so few scenes, only a gross fault would show."
    return text


def _how_many_more(count: int) -> str:
    if not count:
        return "That is the only finding"
    verb = "is" if count == 1 else "are"
    return f"There {verb} {plural(count, 'other finding')}"
