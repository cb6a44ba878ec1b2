"""All that the store knows about one scene."""

from contextlib import suppress
from dataclasses import replace

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Answer, Attempt, Call, Drop, Outcome, PromptSet, Revision
from chiaroscuro.pipeline.store import attempts, decisions, ledger, prompts, releases, review, scenes, tallies
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.prompts import FORMAT_1, FORMAT_2
from chiaroscuro.taxonomy.records import Record, Row


class Story(Record):
    id: str
    state: str
    reason: str | None
    # An imported scene has no attempt, and a discarded attempt has no rows.
    attempt: Attempt | None
    outcome: Outcome | None
    rows: tuple[Row, ...]
    # Every answer ever given to each version in review, oldest first.
    answers: dict[str, list[Answer]]
    calls: tuple[Call, ...]
    # Each version's texts, oldest first.
    revisions: dict[str, list[Revision]]
    drops: list[Drop]
    # Those whose answers do not count, each with the reason.
    voided: dict[str, str]
    releases: list[str]


def story_of(store: Store, id: str) -> Story:
    """Gather the story of the scene that an id names, or else of the attempt that it names, directly or by its post."""
    scene_id = next((row.scene_id for row in scenes.named_by(store, id)), None)
    id = scene_id or attempts.last_with_post(store, id) or id
    made = attempts.by_id(store, id)
    standing = scenes.standing_of(store, id) if scene_id else made
    if standing is None:
        raise InputError(f"There is no scene '{id}' in this project. `find` lists the ids.")
    rows = scenes.rows_of(store, id)
    return Story(
        id=id,
        state=standing.state,
        reason=standing.reason,
        attempt=made.attempt if made else None,
        outcome=made.outcome if made else None,
        rows=tuple(rows),
        answers={item.version_id: review.history(store, item.id) for item in review.items_of(store, id)},
        calls=tuple(ledger.calls_for(store, id)),
        revisions={row.id: scenes.revisions_of(store, row.id) for row in rows},
        drops=decisions.drops_of(store, id),
        voided=decisions.voided(store),
        releases=releases.holding(store, [id]),
    )


def prompts_with_hash(project: Project, hash: str) -> PromptSet | None:
    """Return the prompts with this hash, or None if it is no prompt hash of this project."""
    if stored := prompts.by_hash(project.store, hash):
        return stored
    if hash not in tallies.counts_by(project.store, "prompt"):
        return None
    # Format 1 kept no prompts, so a hash of that time is known only while its files are unchanged.
    from chiaroscuro.pipeline.generation.writer import Writer  # It loads the model client, which is slow.

    for style in ("free", "guided"):
        with suppress(InputError):  # The project's taxonomy may have no examples for the guided style.
            writer = Writer(replace(project, config=project.config.overridden({"style": style})))
            for prompt_set in (*writer.prompt_sets(), *writer.prompt_sets(FORMAT_1), *writer.prompt_sets(FORMAT_2)):
                if prompt_set.hash == hash:
                    return prompt_set
    raise InputError(f"Scenes here have the prompt hash {hash}, but its text was not kept. Look in your prompt folder.")
