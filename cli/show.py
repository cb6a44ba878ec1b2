from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, say
from chiaroscuro.pipeline.support.console import dollars, plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.operations.story import Story
    from chiaroscuro.pipeline.records import Attempt, Call, Outcome, Post, PromptSet, Render
    from chiaroscuro.taxonomy.emotions import Taxonomy


def show(id: Annotated[str, Argument(metavar="ID")], folder: Folder = HERE, json: Json = False) -> None:
    """Tell the story of a scene or a discarded attempt from its post on, or print the prompts behind a hash."""
    from chiaroscuro.pipeline.operations.story import prompts_with_hash, story_of
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.store import attempts, posts

    project = Project.open(folder)
    prompts = prompts_with_hash(project, id)
    if prompts:
        if json:
            emit(prompts)
        else:
            _print_prompts(prompts)
        return
    post_ids = posts.named(project.store, id)
    if post_ids and not attempts.last_with_post(project.store, id):
        post = posts.by_id(project.store, post_ids[0])
        if json:
            emit(post)
        else:
            _print_unused_post(post)
        return
    story = story_of(project.store, id)
    if json:
        emit(story)
    else:
        _print_story(story, project.taxonomy)


def _print_unused_post(post: "Post") -> None:
    text = post.excerpt() or "Its text was erased, or left out of a backup."
    say(f"Post {post.id} ({post.origin}), with no scene\n{text}")


def _print_story(story: "Story", taxonomy: "Taxonomy") -> None:
    from chiaroscuro.cli.scene_view import print_version

    reason = f" ({story.reason})" if story.reason else ""
    say(f"{story.id}: {story.state}{reason}", "bold")
    if story.attempt:
        _print_attempt(story.attempt)
        if story.outcome:
            _print_outcome(story.outcome, story.attempt, taxonomy)
    rows = [row for row in story.rows if row.version.sentence]
    if rows:
        say("\nAs it stands", "bold")
    for row in rows:
        print_version(row.version, taxonomy, f"{row.id}, {row.version.mode or 'mode unknown'}")
        _print_edits(story, row.id)
        _print_answers(story, row.id)
    for drop in story.drops:
        say(f"{'Dropped' if drop.dropped else 'Restored'} {drop.created or 'earlier'} ({drop.reason}).")
    if story.releases:
        say(f"In release {', '.join(story.releases)}, in the {story.rows[0].split} split.")
    if story.calls:
        _print_spending(story.calls)


def _print_edits(story: "Story", version_id: str) -> None:
    for old, new in pairwise(story.revisions[version_id]):
        roles = "; ".join(old.version.roles)
        say(f"    Edited {new.created} ({new.reason}). Before: {old.version.sentence} [{roles}]")


def _print_answers(story: "Story", version_id: str) -> None:
    # Answers count from the last revision that did not keep the gold.
    counts_from = max(revision.number for revision in story.revisions[version_id] if not revision.keeps_gold)
    for answer in story.answers.get(version_id, ()):
        if answer.labels:
            verdict = ", ".join(answer.labels)
        elif answer.person:
            verdict = "skipped"
        else:
            verdict = "dropped"
        line = f"    {answer.person or 'adjudicator'}: {verdict}"
        if answer.note:
            line += f" ({answer.note})"
        if answer.person in story.voided:
            line += " [voided]"
        elif answer.revision < counts_from:
            line += " [old text]"
        say(line)


def _print_spending(calls: Sequence["Call"]) -> None:
    replies = [call.reply for call in calls]
    tokens = sum(reply.prompt_tokens + reply.completion_tokens for reply in replies)
    known_costs = [reply.cost for reply in replies if reply.cost is not None]
    cost = sum(known_costs) if len(known_costs) == len(replies) else None
    say(f"\n{plural(len(replies), 'call')}, {tokens:,} tokens, cost {dollars(cost)}.")


def _print_prompts(prompts: "PromptSet") -> None:
    say(f"Prompts {prompts.hash}, in the {prompts.style} style", "bold")
    for name, parts in prompts.files.items():
        for part, text in parts.items():
            say(f"\n{name}.yaml, {part}", "bold")
            say(text.rstrip())


def _print_attempt(attempt: "Attempt") -> None:
    post = attempt.post
    slot = attempt.slot
    say(f"\nTopic ({post.origin})" if post.is_topic else f"\nPost {post.id} ({post.origin})", "bold")
    say("  " + (" ".join(post.excerpt(500).split()) or "Its text was taken down."))
    say("\nSlot", "bold")
    say(
        f"  {slot.positive} and {slot.negative}, {slot.scenario_type}, {' and '.join(slot.names or ['role nouns'])}; "
        f"the person with {slot.positive} is {'A' if slot.a_is_positive else 'B'} "
        f"and comes {'first' if slot.positive_first else 'second'}"
    )


def _print_outcome(outcome: "Outcome", attempt: "Attempt", taxonomy: "Taxonomy") -> None:
    from chiaroscuro.taxonomy.records import MODES

    say(f"\nDraft by {attempt.slot.generator}, prompts {outcome.prompt_hash}", "bold")
    if outcome.draft:
        say(f"  {outcome.draft.setting} {outcome.draft.story}")
        for emotion, way in zip(attempt.slot.pair, outcome.draft.ways, strict=True):
            if way:
                say(f"  the way of {emotion}: {way}")
        for mode, event in outcome.draft.events.items():
            say(f"  {mode}: {event}")
    else:
        say(f"  None. {outcome.detail}")
    for mode in MODES:
        steps = outcome.steps_of(mode)
        if not steps:
            continue
        render, *repairs = steps
        say(f"\nThe {mode} version", "bold")
        _print_step(render, "render", taxonomy)
        for number, repair in enumerate(repairs, 1):
            _print_step(repair, f"repair {number}", taxonomy)


def _print_step(step: "Render", label: str, taxonomy: "Taxonomy") -> None:
    from chiaroscuro.cli.scene_view import print_version

    if step.version:
        print_version(step.version, taxonomy, label)
    else:
        say(f"  {label}", "dim")
    for fix in step.fixes:
        say(f"    mended in code: {fix}", "cyan")
    for violation in (*step.violations, *step.doubts):
        say(f"    {violation.validator}/{violation.code}: {violation.message}", "red")
