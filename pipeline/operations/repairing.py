"""Have a model correct stored scenes."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.client import Client
from chiaroscuro.pipeline.calls.request import BadReply, Request, object_schema, parse_json
from chiaroscuro.pipeline.operations.building import check_model
from chiaroscuro.pipeline.operations.editing import Edited, Editing, corrected, require_text, store_edit, versions_named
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
    store, config, model = project.store, project.config, project.config.all_generators()[0]
    folders = project.path(model.prompts), project.path(config.files.prompts)
    prompt = Prompt("correct", *folders, system=variables(), user=variables("sentence people faults"))
    client, proposed, left, stopped = Client(config, store, [model]), dict[str, Version](), dict[str, str](), None

    def messages_of(row: Row) -> list[str]:
        return [v.message for v in faults(row, project.rules, scenes.standing_of(store, row.scene_id).imported)]

    async def propose(row: Row) -> None:
        items = [item for item in review.items_of(store, row.scene_id) if item.version_id == row.id]
        notes = [answer.note for item in items for answer in review.latest(store, item.id).values() if answer.note]
        remarks, now = [f"A reader says: {quoted(note)}" for note in filter(None, (reason, *notes))], row
        left[row.id] = "No validator finds a fault, and it has no note. Say what is wrong with --reason."
        for turn in range(max(config.max_repairs, 1) if remarks or messages_of(row) else 0):
            people = [
                {"side": side, "role": quoted(agent.role or ""), "emotion": agent.gold or agent.emotion}
                for side, agent in zip("AB", now.version.agents, strict=True)
            ]
            brief = prompt.render(
                "user", sentence=quoted(now.version.sentence), people=people, faults=messages_of(now) + remarks
            )
            request = Request(
                model, [system(prompt.render("system")), user(brief)], row.id, "correct", str(turn), 0.4, _SCHEMA, 200
            )
            left[row.id] = "The run stopped first."
            try:
                reply = parse_json(await client.ask(request), _Correction)
            except BadReply as error:
                left[row.id] = str(error)
                continue
            given = {"sentence": reply.sentence, "agent_a_role": reply.role_a, "agent_b_role": reply.role_b}
            now = row.model_copy(update={"version": corrected(project, row.version, dict(given))})
            if not (remaining := messages_of(now)):
                proposed[row.id] = now.version
                del left[row.id]
                return
            left[row.id] = f"The model's last try still had a fault: {remaining[0]}"

    with project.writing():
        rows = {row.id: row for id in ids for row in versions_named(store, id)}
        for row in rows.values():
            require_text(row)
        check_model(project)
        try:
            client.map(propose, rows.values())
        except Stopped as stop:
            stopped = str(stop)
        edits, why = [], f"repaired by {model.public_name}" + f": {reason}" * bool(reason)
        with store.trial() if dry_run else store.transaction():
            for id in (id for id in rows if id in proposed):
                try:
                    edits.append(store_edit(project, rows[id], proposed[id], Editing(reason=why, keep_gold=keep_gold)))
                except InputError as error:
                    left[id] = str(error)
    return Repaired(edits=edits, left=left, stopped=stopped), client.budget
