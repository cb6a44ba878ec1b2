"""A second model reads a version blind, as an annotator would."""

from pathlib import Path

from pydantic import BaseModel

from chiaroscuro.pipeline.calls.request import Ask, BadReply, Request, object_schema, parse_json
from chiaroscuro.pipeline.config.models import Judge
from chiaroscuro.prompts.loader import Prompt, quoted, system, user, variables
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import MODES, Version, Violation


class _Verdict(BaseModel):
    emotion_1: str
    emotion_2: str
    one_shared_cause: bool
    mode: str


class BlindJudge:
    def __init__(self, model: Judge, taxonomy: Taxonomy, prompts: Path | None) -> None:
        self.model = model
        self._taxonomy = taxonomy
        self._prompt = Prompt(
            "judge", prompts, system=variables(optional="taxonomy"), user=variables("sentence role_1 role_2")
        )
        self._system = system(self._prompt.render("system", taxonomy=taxonomy))
        emotion = {"type": "string", "enum": list(taxonomy.emotions)}
        self._schema = object_schema(
            "verdict",
            emotion_1=emotion,
            emotion_2=emotion,
            one_shared_cause={"type": "boolean"},
            mode={"type": "string", "enum": list(MODES)},
        )

    async def doubts(self, version: Version, ask: Ask, subject: str, place: str) -> list[Violation]:
        a, b = version.agents
        sentence = quoted(version.sentence)
        messages = [self._system, user(self._prompt.render("user", sentence=sentence, role_1=a.role, role_2=b.role))]
        request = Request(self.model, messages, subject, "judge", place, 0, self._schema)
        try:
            verdict = parse_json(await ask(request), _Verdict)
        except BadReply as error:
            return [_doubt("no_verdict", f"The judge gave no verdict. {error}")]
        doubts = []
        for agent, seen in ((a, verdict.emotion_1), (b, verdict.emotion_2)):
            if seen.strip().lower() != agent.emotion:
                trigger = self._taxonomy.emotions[agent.emotion or ""].trigger
                message = f"A reader gave {agent.role} {seen[:30]}, not {agent.emotion}. Make plain that {trigger}."
                doubts.append(_doubt("other_emotion", message))
        if not verdict.one_shared_cause:
            doubts.append(
                _doubt("no_shared_cause", "A reader saw no single event behind both outcomes. Tie both to one.")
            )
        if verdict.mode != version.mode:
            doubts.append(_doubt("wrong_mode", f"A reader did not take the event as {version.mode}. Change the event."))
        return doubts


def _doubt(code: str, message: str) -> Violation:
    return Violation(validator="judge", code=code, message=message)
