"""Who annotates, how many see each item, and by which rule their answers become gold."""

from collections.abc import Sequence
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Review
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.store import assignments, decisions, remembered, review
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.remembered import TeamInFile
from chiaroscuro.pipeline.support.console import notify


class Team(NamedTuple):
    names: list[str]
    per_item: int


def team(project: Project) -> Team:
    """Return the team by the newest word on it. Voided people are still listed."""
    settings = _news(project)
    names_before = remembered.ANNOTATORS.get(project.store)
    per_item_before = remembered.PER_ITEM.get(project.store)
    names = _names(project)
    if settings.crowd:
        return Team(names, settings.per_item or per_item_before or 2)
    if not names:
        names = [f"annotator_{number + 1}" for number in range(settings.per_item or 2)]

    if settings.per_item:
        if settings.per_item > len(names):
            raise InputError(
                f"Each item is to go to {settings.per_item} annotators, but the team has {len(names)}. Name more."
            )
        return Team(names, settings.per_item)
    if set(names) == set(names_before):
        return Team(names, per_item_before)
    if len(names) == 1 and per_item_before <= 1:
        return Team(names, 1)
    # A team that shrinks to one must not start making gold alone.
    return Team(names, max(min(per_item_before, len(names)), 2))


def _news(project: Project) -> Review:
    """Return the review settings, less what the file says of the team and has said before.

    That would undo a flag that was given since. A flag counts when it is given, and the file when it changes.
    """
    settings = project.config.review
    said_before = remembered.TEAM_IN_FILE.get(project.store)
    if not project.flag("review", "annotators") and settings.annotators == said_before.annotators:
        settings = settings.model_copy(update={"annotators": ()})
    if not project.flag("review", "per_item") and settings.per_item == said_before.per_item:
        was_overruled = settings.per_item != remembered.PER_ITEM.get(project.store)
        if was_overruled:
            settings = settings.model_copy(update={"per_item": None})
    return settings


def _names(project: Project) -> list[str]:
    """Return the names in the settings, or else the last team's. Refuses one that may misspell a former member's."""
    store = project.store
    known = identity.known(store)
    names = [identity.spelt_as_before(name, known) for name in _news(project).annotators]
    if not names:
        return remembered.ANNOTATORS.get(store)
    for name in names:
        if name not in known:
            former_members = [person for person in review.people(store) if person not in names]
            identity.refuse_if_doubtful(name, former_members, "Annotators")
    return names


def with_changes(project: Project, joining: Sequence[str], leaving: Sequence[str]) -> Project:
    """Return the project as if --annotators had named today's team, with these people added and removed."""
    if not joining and not leaving:
        return project
    names = _names(project)
    for name in leaving:
        name = identity.spelt_as_before(name, names)
        if name not in names:
            raise InputError(f"'{name}' is not on the team, which is: {', '.join(names) or 'nobody yet'}.")
        names = [other for other in names if other != name]
    names = [*names, *(name for name in joining if identity.spelt_as_before(name, names) not in names)]
    if not names:
        raise InputError("That would leave nobody on the team. Add someone else with --add.")
    return Project.open(project.folder, review={**project.flags.get("review", {}), "annotators": names})


def active_annotators(store: Store) -> list[str]:
    """Return the stored team, less those who are voided."""
    voided = decisions.voided(store)
    return [name for name in remembered.ANNOTATORS.get(store) if name not in voided]


def adopt(project: Project) -> Team:
    """Store the team and the rule. Those who have left lose their links."""
    store = project.store
    names, per_item = team(project)
    with store.transaction():
        gone = [name for name in remembered.ANNOTATORS.get(store) if name not in names]
        if gone:
            notify(f"The annotators are now {', '.join(names)}. What {', '.join(gone)} left unanswered goes to them.")
            assignments.remove_links(store, gone)
        if per_item == 1 and remembered.PER_ITEM.get(store) != 1:
            notify("Each item goes to one annotator, so one person's answer will be gold.")
        review.set_needed(store, per_item, may_lower=per_item > 1 and _news(project).per_item is not None)
        identity.note_as_different(store, names)
        remembered.ANNOTATORS.set(store, names)
        remembered.PER_ITEM.set(store, per_item)
        project.adopt_review_rules(store)
        in_file = project.file_config.review
        remembered.TEAM_IN_FILE.set(store, TeamInFile(annotators=in_file.annotators, per_item=in_file.per_item))
    return Team(names, per_item)
