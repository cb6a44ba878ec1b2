"""Write an explicit, a conflicted and a mirrored variant of each row, checked and repaired like any version."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from chiaroscuro.evaluation.asking import Respondent
from chiaroscuro.evaluation.people import roles_of
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.calls.request import BadReply, object_schema, parse_json
from chiaroscuro.pipeline.files import flat
from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.prompts.loader import assistant, quoted, system, user, variables
from chiaroscuro.taxonomy.records import Row, Version
from chiaroscuro.validators.mend import mend
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.suite import violations
from chiaroscuro.validators.text import words

KINDS = ("explicit", "conflicted")
# A conflicted variant with speech and behaviour exchanged. It is a control for the probe, and is never released.
MIRRORED = "mirrored"
_SCHEMA = object_schema("variant", sentence={"type": "string"})
_SPEECH = re.compile(
    r"(?i)\"|\b(say|said|tell|told|insist|claim|declar|announc|assur|repl[iy]|remark|complain|call|swear|exclaim)"
)


class Retold(NamedTuple):
    variants: list[Row]
    discarded: dict[str, int]


class _Variant(BaseModel):
    sentence: str


def retell(writer: Respondent, rows: Sequence[Row], emotions: Sequence[str]) -> Retold:
    project, discarded = writer.project, Counter[str]()
    prompt = writer.prompt(
        "variants",
        explicit=variables(),
        conflicted=variables(),
        brief=variables("sentence people kind"),
        repair=variables("faults"),
    )

    async def one(job: tuple[Row, str]) -> Row | None:
        row, wanted = job
        kind = "conflicted" if wanted == MIRRORED else wanted
        spoken: tuple[str | None, ...] = (
            _spoken(row, emotions, project.rules, project.config.seed or 0) if kind == "conflicted" else (None, None)
        )
        shown = labels_of(row)
        if wanted == MIRRORED:
            said = zip(spoken, (*shown, None), strict=False)
            shown, spoken = tuple(a or b for a, b in zip(spoken, shown, strict=False)), tuple(a and b for a, b in said)
        people = [*zip(roles_of(row), shown, spoken, strict=False)]
        brief = prompt.render("brief", sentence=quoted(row.version.sentence), people=people, kind=kind)
        opening = messages = [system(prompt.render(kind)), user(brief)]
        for number in range(project.config.max_repairs + 1):
            place = f"{kind}/{number}"
            reply = await writer.reply(
                messages, row.id, "variant", place, schema=_SCHEMA, temperature=0.7, local_tokens=160
            )
            try:
                version = with_sentence(row.version, parse_json(reply, _Variant).sentence)
                faults = list(variant_faults(version, row, kind, project.rules))
            except BadReply as error:
                faults = [(error.code, str(error))]
            if not faults:
                version = _showing(version, shown) if wanted == MIRRORED else version
                return as_variant(row, version, wanted, spoken, writer.name, prompt.hash)
            if reply.finish not in ("stop", "truncated"):
                break
            messages = [
                *opening,
                assistant(reply.text),
                user(prompt.render("repair", faults=[text for _, text in faults])),
            ]
        discarded[f"{wanted}/{faults[0][0]}"] += 1
        return None

    variants = writer.each("Writing variants", [(row, kind) for kind in (*KINDS, MIRRORED) for row in rows], one)
    return Retold([variant for variant in variants if variant], dict(sorted(discarded.items())))


def _showing(version: Version, labels: Sequence[str]) -> Version:
    """With the emotions that the behaviour was asked to show. Nobody has labelled these, so there is no gold."""
    field = "emotion" if len(labels) > 1 else "gold"
    own = zip(version.agents, (*labels, None), strict=False)
    agents = tuple(agent.model_copy(update={"gold": None} | {field: label}) for agent, label in own)
    return version.model_copy(update={"agents": agents})


def with_sentence(version: Version, sentence: str) -> Version:
    """The same people and labels. The spans belonged to the other sentence."""
    a, b = (agent.model_copy(update={"evidence": None}) for agent in version.agents)
    return mend(Version(sentence=sentence, agents=(a, b), mode=version.mode))[0]


def as_variant(
    row: Row, version: Version, kind: str, spoken: tuple[str | None, ...], writer: str | None, prompt_hash: str | None
) -> Row:
    provenance = row.provenance.model_copy(update={"generator": writer, "prompt_hash": prompt_hash})
    same = {"scene_id": row.scene_id, "split": row.split}
    return Row(id=f"{row.id}-{kind}", version=version, provenance=provenance, variant=kind, spoken=spoken, **same)


def variant_faults(version: Version, original: Row, kind: str, rules: Rules) -> Iterator[tuple[str, str]]:
    """Codes and messages. A variant may show feelings, and need not mend a fault that its original has."""
    sentence, own = version.sentence, set(words(version.sentence))
    inherited = {violation.code for violation in violations(original.version, rules, "strict")}
    for violation in violations(version, rules, "strict"):
        if violation.validator != "leakage" and violation.code not in inherited:
            yield violation.code, violation.message
    labels = {*labels_of(original), *(f for name, e in rules.taxonomy.emotions.items() for f in (name, *e.forms))}
    for label in sorted(own & labels - {word for role in version.roles for word in words(role)}):
        yield "names_label", f"'{label}' is one of the labels. Say it in other words."
    if words(sentence) == words(original.version.sentence):
        yield "unchanged", "This is the original sentence. Rewrite it."
    elif kind == "explicit" and not rules.affect.find(sentence, version.roles):
        yield "not_explicit", "Nothing tells how anyone feels. Add a word for the feeling, or show it in face or body."
    if kind == "conflicted" and not _SPEECH.search(sentence):
        yield "no_speech", "Nobody says anything. Tell what the person says."


def write_variants(path: Path, variants: Sequence[Row]) -> None:
    write_table(path, [*flat.COLUMNS, "split", *flat.GOLD_COLUMNS, *flat.VARIANT_COLUMNS], map(flat.flatten, variants))


def _spoken(row: Row, emotions: Sequence[str], rules: Rules, seed: int) -> tuple[str | None, str | None]:
    """One person's words suggest another emotion, of the opposite valence where that is known."""
    random, labels, valence = rng(seed, "spoken", row.id), labels_of(row), rules.taxonomy.valence
    side = random.randrange(len(labels))
    others = [emotion for emotion in emotions if emotion != labels[side]]
    opposite = [emotion for emotion in others if valence(emotion) not in (None, valence(labels[side]))]
    emotion = random.choice(opposite or others or list(rules.taxonomy.emotions))
    return (None, emotion) if side else (emotion, None)
