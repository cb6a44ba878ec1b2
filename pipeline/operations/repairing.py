"""Have a model correct stored scenes."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.calls.request import BadReply, Request, object_schema, parse_json
from chiaroscuro.pipeline.operations.building import check_model
from chiaroscuro.pipeline.operations.editing import (
    Edited,
    Editing,
    corrected,
    require_text,
    review_items_of,
    store_edit,
    versions_named,
)
from chiaroscuro.pipeline.operations.recheck import faults
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import review, scenes
from chiaroscuro.prompts.loader import Prompt, quoted, system, user, variables
from chiaroscuro.taxonomy.records import Record, Row, Version


class _Correction(BaseModel):
    sentence: str = Field(pattern=r"\w", max_length=2000)
    role_a: str
    role_b: str


_SCHEMA = object_schema("correction", **{name: {"type": "string"} for name in _Correction.model_fields})


class Repaired(Record):
    edits: list[Edited]
    # The versions that stay as they are, each with why.
    left: dict[str, str]
    stopped: str | None


def repair(
    project: Project, ids: Sequence[str], reason: str, keep_gold: bool, dry_run: bool
) -> tuple[Repaired, Budget]:
    """Ask the first generator to correct these scenes or versions, and store each correction that has no fault."""
    store = project.store
    corrector = _Corrector(project, reason)
    stopped = None
    edits = []
    with project.writing():
        rows = {}
        for id in ids:
            rows.update({row.id: row for row in versions_named(store, id)})
        for row in rows.values():
            require_text(row)
        check_model(project)
        try:
            corrector.client.map(corrector.propose, rows.values())
        except Stopped as stop:
            stopped = str(stop)

        credit = f"repaired by {corrector.model.public_name}"
        editing = Editing(reason=f"{credit}: {reason}" if reason else credit, keep_gold=keep_gold)
        left = corrector.left
        with store.trial() if dry_run else store.transaction():
            for row in rows.values():
                if row.id not in corrector.proposed:
                    continue
                try:
                    edits.append(store_edit(project, row, corrector.proposed[row.id], editing))
                except InputError as error:
                    left[row.id] = str(error)
    return Repaired(edits=edits, left=left, stopped=stopped), corrector.client.budget


class _Corrector:
    """Asks a model for corrections, and stores none of them."""

    def __init__(self, project: Project, reason: str) -> None:
        config = project.config
        self._project = project
        self._reason = reason
        self.model = config.all_generators()[0]
        folders = (project.path(self.model.prompts), project.path(config.files.prompts))
        self._prompt = Prompt("correct", *folders, system=variables(), user=variables("sentence people faults"))
        self.client = Client(config, project.store, [self.model])
        # By version id: each correction without a fault, and for the other versions why there is none.
        self.proposed: dict[str, Version] = {}
        self.left: dict[str, str] = {}

    async def propose(self, row: Row) -> None:
        remarks = self._remarks_on(row)
        if not remarks and not self._fault_messages(row):
            self.left[row.id] = "No validator finds a fault, and it has no note. Say what is wrong with --reason."
            return
        latest_try = row
        for turn in range(max(self._project.config.max_repairs, 1)):
            request = self._request(latest_try, remarks, turn)
            self.left[row.id] = "The run stopped first."
            try:
                reply = parse_json(await self.client.ask(request), _Correction)
            except BadReply as error:
                self.left[row.id] = str(error)
                continue
            given: dict[str, str | None] = {
                "sentence": reply.sentence,
                "agent_a_role": reply.role_a,
                "agent_b_role": reply.role_b,
            }
            latest_try = row.model_copy(update={"version": corrected(self._project, row.version, given)})
            remaining = self._fault_messages(latest_try)
            if not remaining:
                self.proposed[row.id] = latest_try.version
                del self.left[row.id]
                return
            self.left[row.id] = f"The model's last try still had a fault: {remaining[0]}"

    def _remarks_on(self, row: Row) -> list[str]:
        """Word the user's reason and the annotators' notes for the model."""
        store = self._project.store
        notes = [self._reason]
        for item in review_items_of(store, row):
            notes += [answer.note for answer in review.latest(store, item.id).values()]
        return [f"A reader says: {quoted(note)}" for note in notes if note]

    def _fault_messages(self, row: Row) -> list[str]:
        imported = scenes.standing_of(self._project.store, row.scene_id).imported
        return [violation.message for violation in faults(row, self._project.rules, imported)]

    def _request(self, row: Row, remarks: list[str], turn: int) -> Request:
        people = [
            {"side": side, "role": quoted(agent.role or ""), "emotion": agent.gold or agent.emotion}
            for side, agent in zip("AB", row.version.agents, strict=True)
        ]
        brief = self._prompt.render(
            "user", sentence=quoted(row.version.sentence), people=people, faults=self._fault_messages(row) + remarks
        )
        return Request(
            model=self.model,
            messages=[system(self._prompt.render("system")), user(brief)],
            subject=row.id,
            scene_id=row.scene_id,
            stage="correct",
            place=str(turn),
            temperature=0.4,
            schema=_SCHEMA,
            local_tokens=200,
        )
