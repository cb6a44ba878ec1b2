"""Write an explicit, a conflicted and a mirrored variant of each row, checked and repaired like any version."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from chiaroscuro.evaluation.asking import Respondent, Subject
from chiaroscuro.evaluation.people import roles_of
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.calls.request import BadReply, object_schema, parse_json
from chiaroscuro.pipeline.files import flat
from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.pipeline.records import Reply
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.prompts.loader import Message, assistant, quoted, system, user, variables
from chiaroscuro.taxonomy.records import Row, Version
from chiaroscuro.validators.mend import mend
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.suite import violations
from chiaroscuro.validators.text import words

EXPLICIT = "explicit"
CONFLICTED = "conflicted"
KINDS = (EXPLICIT, CONFLICTED)
# A conflicted variant with speech and behaviour exchanged. It is a control for the probe, and is never released.
MIRRORED = "mirrored"
_SCHEMA = object_schema("variant", sentence={"type": "string"})
_SPEECH = re.compile(
    r"(?i)\"|\b(say|said|tell|told|insist|claim|declar|announc|assur|repl[iy]|remark|complain|call|swear|exclaim)"
)
# For A and for B, the emotion that their words suggest, if they say anything.
Spoken = tuple[str | None, ...]


class Retold(NamedTuple):
    variants: list[Row]
    discarded: dict[str, int]


class Fault(NamedTuple):
    code: str
    message: str


class _Job(NamedTuple):
    row: Row
    kind: str


class _Brief(NamedTuple):
    """What the writer is asked for. To the writer, a mirrored variant is just another conflicted one."""

    kind: str
    # For each person, the emotion that their behaviour is to show.
    shown: tuple[str, ...]
    spoken: Spoken


class _Variant(BaseModel):
    sentence: str


def retell(writer: Respondent, rows: Sequence[Row], emotions: Sequence[str]) -> Retold:
    """Write every kind of variant of every row, and count those that could not be repaired, by kind and fault."""
    reteller = _Reteller(writer, emotions)
    jobs = [_Job(row, kind) for kind in (*KINDS, MIRRORED) for row in rows]
    variants = writer.each("Writing variants", jobs, reteller.write)
    return Retold([variant for variant in variants if variant], dict(sorted(reteller.discarded.items())))


class _Reteller:
    def __init__(self, writer: Respondent, emotions: Sequence[str]) -> None:
        self.discarded = Counter[str]()
        self._writer = writer
        self._emotions = emotions
        self._project = writer.project
        self._prompt = writer.prompt(
            "variants",
            explicit=variables(),
            conflicted=variables(),
            brief=variables("sentence people kind"),
            repair=variables("faults"),
        )

    async def write(self, job: _Job) -> Row | None:
        """Ask for one variant, and for repairs until it has no fault. Return None if it never gets there."""
        row = job.row
        brief = self._brief(job)
        opening = self._opening(row, brief)
        messages = opening
        for number in range(self._project.config.max_repairs + 1):
            reply = await self._writer.reply(
                messages,
                Subject.of(row),
                "variant",
                f"{brief.kind}/{number}",
                schema=_SCHEMA,
                temperature=0.7,
                local_tokens=160,
            )
            try:
                version = with_sentence(row.version, parse_json(reply, _Variant).sentence)
                faults = list(variant_faults(version, row, brief.kind, self._project.rules))
            except BadReply as error:
                faults = [Fault(error.code, str(error))]
            if not faults:
                if job.kind == MIRRORED:
                    version = _showing(version, brief.shown)
                return as_variant(row, version, job.kind, brief.spoken, self._writer.name, self._prompt.hash)
            if reply.finish not in ("stop", "truncated"):
                break
            messages = [*opening, *self._repair_request(reply, faults)]
        self.discarded[f"{job.kind}/{faults[0].code}"] += 1
        return None

    def _brief(self, job: _Job) -> _Brief:
        labels = labels_of(job.row)
        if job.kind == EXPLICIT:
            return _Brief(EXPLICIT, shown=labels, spoken=(None, None))
        speaker, misleading = self._misleading_speech(job.row)
        shown = list(labels)
        spoken: list[str | None] = [None, None]
        if job.kind == MIRRORED:
            shown[speaker] = misleading
            spoken[speaker] = labels[speaker]
        else:
            spoken[speaker] = misleading
        return _Brief(CONFLICTED, tuple(shown), tuple(spoken))

    def _misleading_speech(self, row: Row) -> tuple[int, str]:
        """Draw who speaks (0 for A, 1 for B) and an emotion that is not theirs, of the opposite valence if any is."""
        taxonomy = self._project.rules.taxonomy
        random = rng(self._project.config.seed or 0, "spoken", row.id)
        labels = labels_of(row)
        speaker = random.randrange(len(labels))
        felt = labels[speaker]
        different = [emotion for emotion in self._emotions if emotion != felt]
        opposite = [emotion for emotion in different if taxonomy.valence(emotion) not in (None, taxonomy.valence(felt))]
        return speaker, random.choice(opposite or different or list(taxonomy.emotions))

    def _opening(self, row: Row, brief: _Brief) -> list[Message]:
        people = list(zip(roles_of(row), brief.shown, brief.spoken, strict=False))
        request = self._prompt.render("brief", sentence=quoted(row.version.sentence), people=people, kind=brief.kind)
        return [system(self._prompt.render(brief.kind)), user(request)]

    def _repair_request(self, reply: Reply, faults: Sequence[Fault]) -> list[Message]:
        request = self._prompt.render("repair", faults=[fault.message for fault in faults])
        return [assistant(reply.text), user(request)]


def _showing(version: Version, labels: Sequence[str]) -> Version:
    """Label a version with the emotions that its behaviour was asked to show."""
    person_a, person_b = version.agents
    if len(labels) == 1:
        # A text about one person has its label as gold, and nowhere else.
        person_a = person_a.model_copy(update={"gold": labels[0]})
        person_b = person_b.model_copy(update={"gold": None})
    else:
        # Nobody has labelled this telling, so there is no gold.
        person_a = person_a.model_copy(update={"gold": None, "emotion": labels[0]})
        person_b = person_b.model_copy(update={"gold": None, "emotion": labels[1]})
    return version.model_copy(update={"agents": (person_a, person_b)})


def with_sentence(version: Version, sentence: str) -> Version:
    """Return a version with the same people and labels, but without the spans, which belonged to the old sentence."""
    person_a, person_b = (agent.model_copy(update={"evidence": None}) for agent in version.agents)
    mended, _ = mend(Version(sentence=sentence, agents=(person_a, person_b), mode=version.mode))
    return mended


def variant_id(row_id: str, kind: str) -> str:
    return f"{row_id}-{kind}"


def as_variant(
    row: Row, version: Version, kind: str, spoken: Spoken, writer: str | None, prompt_hash: str | None
) -> Row:
    """Return the row of a variant, in the scene and the split of its original."""
    return Row(
        id=variant_id(row.id, kind),
        scene_id=row.scene_id,
        split=row.split,
        version=version,
        provenance=row.provenance.model_copy(update={"generator": writer, "prompt_hash": prompt_hash}),
        variant=kind,
        spoken=spoken,
    )


def variant_faults(version: Version, original: Row, kind: str, rules: Rules) -> Iterator[Fault]:
    """Yield what is wrong with a variant. It may show feelings, and need not mend a fault that its original has."""
    inherited = {violation.code for violation in violations(original.version, rules, "strict")}
    for violation in violations(version, rules, "strict"):
        if violation.validator != "leakage" and violation.code not in inherited:
            yield Fault(violation.code, violation.message)
    for label in _labels_named(version, original, rules):
        yield Fault("names_label", f"'{label}' is one of the labels. Say it in other words.")
    if words(version.sentence) == words(original.version.sentence):
        yield Fault("unchanged", "This is the original sentence. Rewrite it.")
    elif kind == EXPLICIT and not rules.affect.find(version.sentence, version.roles):
        message = "Nothing tells how anyone feels. Add a word for the feeling, or show it in face or body."
        yield Fault("not_explicit", message)
    if kind == CONFLICTED and not _SPEECH.search(version.sentence):
        yield Fault("no_speech", "Nobody says anything. Tell what the person says.")


def _labels_named(version: Version, original: Row, rules: Rules) -> list[str]:
    """Return the words of a sentence that are a form of some emotion's name, unless they are part of a role."""
    forbidden = set(labels_of(original))
    for name, emotion in rules.taxonomy.emotions.items():
        forbidden.update([name, *emotion.forms])
    for role in version.roles:
        forbidden.difference_update(words(role))
    return sorted(forbidden.intersection(words(version.sentence)))


def write_variants(path: Path, variants: Sequence[Row]) -> None:
    write_table(path, [*flat.COLUMNS, "split", *flat.GOLD_COLUMNS, *flat.VARIANT_COLUMNS], map(flat.flatten, variants))
