"""Who annotates, how many see each item, and by which rule their answers become gold."""

from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import GoldRule
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.store import assignments, decisions, review, scenes, standing
from chiaroscuro.pipeline.support.console import notify


class Team(NamedTuple):
    names: list[str]
    per_item: int


def team(project: Project) -> Team:
    """As the settings say, or else as it was last time. Voided people are still listed."""
    settings, store = project.config.review, project.store
    before, remembered, people = store.get("annotators", []), store.get("per_item", 0), identity.known(store)
    names = [identity.spelt_as_before(name, people) for name in settings.annotators] or before
    for name in (name for name in names if name not in people):
        identity.refuse_if_doubtful(name, [own for own in review.people(store) if own not in names], "Annotators")
    if settings.crowd:
        return Team(names, settings.per_item or remembered or 2)
    names = names or [f"annotator_{number + 1}" for number in range(settings.per_item or 2)]
    if settings.per_item and settings.per_item > len(names):
        raise InputError(
            f"Each item is to go to {settings.per_item} annotators, but the team has {len(names)}. Name more."
        )
    if settings.per_item or {*names} == {*before}:
        return Team(names, settings.per_item or remembered)
    # A team that shrinks to one must not start making gold alone.
    return Team(names, max(min(remembered, len(names)), 2) if len(names) > 1 or remembered > 1 else 1)


def adopt(project: Project) -> Team:
    """Store the team and the rule. Those who have left lose their links."""
    store, (names, per_item) = project.store, team(project)
    with store.transaction():
        if gone := [name for name in store.get("annotators", ()) if name not in names]:
            notify(f"The annotators are now {', '.join(names)}. What {', '.join(gone)} left unanswered goes to them.")
            assignments.remove_links(store, gone)
        if per_item == 1 != store.get("per_item"):
            notify("Each item goes to one annotator, so one person's answer will be gold.")
        review.set_needed(store, per_item, may_lower=per_item > 1 and project.config.review.per_item is not None)
        identity.note_as_different(store, names)
        store.set("annotators", names)
        store.set("per_item", per_item)
        adopt_rule(project)
    return Team(names, per_item)


def rule_of(project: Project) -> GoldRule:
    return GoldRule(majority=project.config.review.rule == "majority", tiebreak=project.config.review.tiebreak)


def adopt_rule(project: Project) -> None:
    store = project.store
    if rule_of(project) != standing.gold_rule(store):
        before = len(scenes.gold_versions(store))
        decisions.set_gold_rule(store, rule_of(project))
        if (after := len(scenes.gold_versions(store))) != before:
            notify(f"The rule for gold has changed: the scenes with gold go from {before:,} to {after:,}.")
