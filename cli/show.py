from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, say
from chiaroscuro.pipeline.support.console import dollars, plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.records import Attempt, Outcome, PromptSet
    from chiaroscuro.taxonomy.emotions import Taxonomy


def show(id: Annotated[str, Argument(metavar="ID")], folder: Folder = HERE, json: Json = False) -> None:
    """Tell the story of a scene or a discarded attempt from its post on, or print the prompts behind a hash."""
    from chiaroscuro.cli.scene_view import print_version
    from chiaroscuro.pipeline.operations.story import prompts_with_hash, story_of
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.store import attempts, posts

    project = Project.open(folder)
    if prompts := prompts_with_hash(project, id):
        return emit(prompts) if json else _print_prompts(prompts)
    if (named := posts.named(project.store, id)) and not attempts.last_with_post(project.store, id):
        post = posts.by_id(project.store, named[0])
        return (
            emit(post)
            if json
            else say(
                f"Post {post.id} ({post.origin}), with no "
                f"scene\n{post.excerpt() or 'Its text was erased, or left out of a backup.'}"
            )
        )
    story = story_of(project.store, id)
    if json:
        return emit(story)
    say(f"{story.id}: {story.state}" + (f" ({story.reason})" if story.reason else ""), "bold")
    if story.attempt:
        _print_making(story.attempt, story.outcome, project.taxonomy)
    rows = [row for row in story.rows if row.version.sentence]
    if rows:
        say("\nAs it stands", "bold")
    for row in rows:
        print_version(row.version, project.taxonomy, f"{row.id}, {row.version.mode or 'mode unknown'}")
        revisions = story.revisions[row.id]
        for old, new in pairwise(revisions):
            say(
                f"    Edited {new.created} ({new.reason}). Before: {old.version.sentence} "
                f"[{'; '.join(old.version.roles)}]"
            )
        counts_from = max(one.number for one in revisions if not one.keeps_gold)
        for answer in story.answers.get(row.id, ()):
            labels = ", ".join(answer.labels or ["skipped" if answer.person else "dropped"])
            aside = " [voided]" if answer.person in story.voided else " [old text]" * (answer.revision < counts_from)
            say(
                f"    {answer.person or 'adjudicator'}: {labels}" + (f" ({answer.note})" if answer.note else "") + aside
            )
    for drop in story.drops:
        say(f"{'Dropped' if drop.dropped else 'Restored'} {drop.created or 'earlier'} ({drop.reason}).")
    if story.releases:
        say(f"In release {', '.join(story.releases)}, in the {story.rows[0].split} split.")
    if story.calls:
        replies = [call.reply for call in story.calls]
        tokens = sum(reply.prompt_tokens + reply.completion_tokens for reply in replies)
        cost = None if any(reply.cost is None for reply in replies) else sum(reply.cost or 0 for reply in replies)
        say(f"\n{plural(len(replies), 'call')}, {tokens:,} tokens, cost {dollars(cost)}.")


def _print_prompts(prompts: "PromptSet") -> None:
    say(f"Prompts {prompts.hash}, in the {prompts.style} style", "bold")
    for name, parts in prompts.files.items():
        for part, text in parts.items():
            say(f"\n{name}.yaml, {part}", "bold")
            say(text.rstrip())


def _print_making(attempt: "Attempt", outcome: "Outcome | None", taxonomy: "Taxonomy") -> None:
    from chiaroscuro.cli.scene_view import print_version
    from chiaroscuro.taxonomy.records import MODES

    slot, post = attempt.slot, attempt.post
    say(f"\nPost {post.id} ({post.origin})", "bold")
    say("  " + (" ".join(post.excerpt(500).split()) or "Its text was taken down."))
    say("\nSlot", "bold")
    say(
        f"  {slot.positive} and {slot.negative}, {slot.scenario_type}, {' and '.join(slot.names or ['role nouns'])}; "
        f"the positive person is {'A' if slot.a_is_positive else 'B'} "
        f"and comes {'first' if slot.positive_first else 'second'}"
    )
    if not outcome:
        return
    say(f"\nDraft by {slot.generator}, prompts {outcome.prompt_hash}", "bold")
    say(f"  {outcome.draft.setting} {outcome.draft.story}" if outcome.draft else f"  None. {outcome.detail}")
    for mode, event in outcome.draft.events.items() if outcome.draft else ():
        say(f"  {mode}: {event}")
    for mode in MODES:
        for round, step in enumerate(outcome.steps_of(mode)):
            label = f"repair {round}" if round else "render"
            if not round:
                say(f"\nThe {mode} version", "bold")
            if step.version:
                print_version(step.version, taxonomy, label)
            else:
                say(f"  {label}", "dim")
            for fix in step.fixes:
                say(f"    mended in code: {fix}", "cyan")
            for violation in (*step.violations, *step.doubts):
                say(f"    {violation.validator}/{violation.code}: {violation.message}", "red")
