"""Private links. Only hashes are stored, so earlier links keep working but cannot be shown again."""

import hashlib
import secrets

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR
from chiaroscuro.pipeline.review.team import active_annotators
from chiaroscuro.pipeline.store import assignments, remembered, workers
from chiaroscuro.pipeline.store.database import Store

# The study link lets workers in, and is stored like a person's.
STUDY = "study:"
# Someone who has the study link, and has not agreed yet, goes by this and their id. The store knows nothing of them.
NEWCOMER = "newcomer:"
# No token and no id has this in it.
_JOINT = "~"


def issue_token(store: Store, person: str) -> str:
    token = secrets.token_urlsafe(18)
    assignments.add_links(store, {_hash(token): person}, revoke_old=False)
    return token


def issue_links(project: Project, address: str, revoke_old: bool = False) -> dict[str, str]:
    """Make a new link for each annotator, for the adjudicator, and for the study if there is a crowd."""
    store = project.store
    with store.transaction():
        assignments.add_links(store, {}, revoke_old)
        remembered.REVIEW_ADDRESS.set(store, address)
        links = {}
        for name in active_annotators(store):
            links[name] = f"{address}#{issue_token(store, name)}"
        links["adjudicator"] = f"{address}#{issue_token(store, ADJUDICATOR)}"
        if crowd := project.config.review.crowd:
            links["study link"] = f"{address}?study={issue_token(store, STUDY)}&{crowd.id_parameter}="
    return links


def workers_token(study_token: str, external_id: str) -> str:
    """A worker's token holds just what their link does, so nothing needs to be stored for it."""
    return f"{study_token}{_JOINT}{external_id}"


def holder_of(store: Store, token: str) -> str | None:
    link_token, joint, external_id = token.partition(_JOINT)
    holder = assignments.person_with_link(store, _hash(link_token))
    if not joint:
        return holder
    if holder != STUDY:
        return None
    return workers.name_of(store, external_id) or NEWCOMER + external_id


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
