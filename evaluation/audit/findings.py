"""From the audit's figures to findings: what is wrong, worst first, and what to do about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from scipy.stats import binomtest

from chiaroscuro.evaluation.audit import repetition, shortcuts
from chiaroscuro.evaluation.audit.cases import Finding
from chiaroscuro.evaluation.audit.confounds import ALPHA, Test
from chiaroscuro.pipeline.plan.quotas import emotion_shares
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import plural

# How far an emotion may be from its share, beyond one scene.
IMBALANCE = 0.1
COMMON_FRAME = 0.4
VALENCE_SHORTCUT = 60
# Points of accuracy above always naming the commonest emotion.
EMOTION_SHORTCUT = 12
WORDS_NAMED = 6

_ADD_SCENES = "`build` evens this out over a whole project, so new scenes lean against any lean in imported ones."
# These let a model score without understanding. Both tables go from the worst down.
_SHORTCUTS = {
    "word_shortcut": "Compare any score with the bag-of-words baseline, not with chance. New scenes should do "
    "without these words.",
    "role_shortcut": "Compare any score with the role-only baseline. Reword the roles to say who a person is, and not "
    "how they fare.",
    "pair_confound": "Ask for each person's emotion on its own, or add scenes that pair these emotions with others.",
    "position_shortcut": f"Shuffle the two people when testing a model. {_ADD_SCENES}",
    "slot_mode_confound": f"Shuffle the two people before comparing physical with non-physical scenes. {_ADD_SCENES}",
    "slot_valence": f"Shuffle the two people when testing a model. {_ADD_SCENES}",
    "mention_order": f"Tell a model under test who is the positive person. {_ADD_SCENES}",
    "name_valence": "Give the people other names, at random.",
    "name_concentration": "Give the people other names, from a larger pool.",
    "split_leak": "Do not train on one of these and test on another. Remove all but one of each group.",
}
_REMEDIES = _SHORTCUTS | {
    "invalid_rows": "Correct them or leave them out. The validate command of chiaroscuro shows each fault.",
    "near_duplicates": "Keep one scene of each group.",
    "emotion_imbalance": "Report macro-F1, not accuracy, or use a balanced release.",
    "repeated_frame": "Expect scores to hold less well on other sentences. Another prompt or model adds variety.",
}


def finding(code: str, message: str, p: float | None = None) -> Finding:
    return Finding(code=code, message=message, remedy=_REMEDIES[code], p=p)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Words and roles are equally bad, so they stay in the order of their strength."""
    return sorted(findings, key=lambda one: list(_REMEDIES).index(one.code.replace("role_shortcut", "word_shortcut")))


def imbalance(counts: dict[str, int], project: Project) -> Iterator[Finding]:
    for shares in emotion_shares(project.taxonomy, project.config.weights):
        total = sum(counts[name] for name in shares)
        off = {name: counts[name] - total * float(share) for name, share in shares.items()}
        if any(abs(off[name]) >= max(1, IMBALANCE * total * float(shares[name])) for name in shares):
            least, most = min(off, key=off.__getitem__), max(off, key=off.__getitem__)
            message = f"Of {plural(total, 'scene')}, {counts[most]:,} have {most} and {counts[least]:,} have {least}."
            yield finding("emotion_imbalance", message)


def of_shortcuts(
    baselines: Sequence[shortcuts.Baseline], cues: Sequence[shortcuts.Cue], words: Mapping[str, Sequence[str]]
) -> Iterator[Finding]:
    claims: dict[str, list[tuple[str, float]]] = {"word": [], "role": [], "position": []}
    # How much of the way from guessing to a perfect score each one goes.
    strength = dict.fromkeys(claims, 0.0)
    for baseline in baselines:
        kind = "word" if baseline.name == "bag of words" else baseline.name.split()[0]
        seen = {"word": "single words", "role": "the roles", "position": "a person's place in the row"}[kind]
        valence, emotion, plain = baseline.valence_accuracy or 0, baseline.emotion_accuracy, baseline.commonest
        strength[kind] = max(valence / 50 - 1, (emotion - plain) / max(100 - plain, 1))
        if valence >= VALENCE_SHORTCUT and (p := _above(valence, 50, baseline.scenes)) < ALPHA:
            claims[kind].append(
                (f"From {seen} alone, a model finds the positive person {valence:.0f}% of the time.", p)
            )
        if emotion >= plain + EMOTION_SHORTCUT and (p := _above(emotion, plain, 2 * baseline.scenes)) < ALPHA:
            text = (
                f"From {seen} alone, a model names the emotion {emotion:.0f}% of the time, against {plain:.0f}% "
                "by guessing."
            )
            named = [f"'{own[0]}' for {name}" for name, own in words.items() if own][:WORDS_NAMED]
            claims[kind].append((text + f" It goes by {', '.join(named)}." * (kind == "word" and bool(named)), p))
    claims["word"] += [
        (f"'{cue.word}' is in {cue.share:.0%} of the sentences for {cue.emotion}.", cue.p)
        for cue in cues[:2]
        if cue.p < ALPHA
    ]
    for kind, own in sorted(claims.items(), key=lambda item: -strength[item[0]]):
        if own:
            yield finding(f"{kind}_shortcut", " ".join(text for text, _ in own), min(p for _, p in own))


def _above(accuracy: float, chance: float, trials: int) -> float:
    return float(binomtest(round(accuracy / 100 * trials), trials, chance / 100, alternative="greater").pvalue)


def frames(diversity: repetition.Diversity, rows: int) -> Iterator[Finding]:
    for verb, shares in (("open with", diversity.openings), ("hold", diversity.links)):
        for word, share in shares.items():
            if share >= COMMON_FRAME and rows >= shortcuts.MIN_SCENES:
                yield finding("repeated_frame", f"{share:.0%} of the sentences {verb} '{word}'.")


def verdict(findings: Sequence[Finding], tests: Sequence[Test], scenes: int, spares: int) -> str:
    covered = plural(scenes, "scene") + f", {plural(spares, 'spare')} included" * bool(spares)
    untested = sum(test.p is None for test in tests)
    if findings:
        others = f"There {'is' if len(findings) == 2 else 'are'} {plural(len(findings) - 1, 'other finding')}"
        text = f"{findings[0].message} {others if findings[1:] else 'That is the only finding'} in {covered}."
        if findings[0].code in _SHORTCUTS:
            return f"A model could score here without understanding. {text}"
        text += " No confound or shortcut was found."
    else:
        text = f"No confound found in {covered}, and no other fault."
    if untested:
        text += f" {untested} of the {len(tests)} confound tests could not run on these rows."
    return text + " With so few scenes, only a gross fault would show." * (scenes < shortcuts.MIN_SCENES)
