"""The annotation page's server. Every request for data needs a private link's token."""

import socket
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

import uvicorn
from pydantic import Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Review
from chiaroscuro.pipeline.project import CONFIG_NAME, Project
from chiaroscuro.pipeline.records import ADJUDICATOR, WORKER, Answer, Item
from chiaroscuro.pipeline.review import answers, links, views
from chiaroscuro.pipeline.review.annotators import answers_by, review_status
from chiaroscuro.pipeline.review.assignment import assign
from chiaroscuro.pipeline.review.blind import BlindItem, blind
from chiaroscuro.pipeline.review.crowd import Refused, Study
from chiaroscuro.pipeline.review.team import active_annotators
from chiaroscuro.pipeline.store import assignments, review, scenes, workers
from chiaroscuro.pipeline.store.workers import Check
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.taxonomy.records import Labels, Record
from chiaroscuro.taxonomy.yaml_file import explain

PAGE = Path(__file__).with_name("page")
MAX_BODY = 20_000
ASSIGN_EVERY_SECONDS = 2
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_GONE = "That item was withdrawn, or has gone to someone else, so your list has moved on."

R = TypeVar("R", bound=Record)


class _Submission(Record):
    labels: Labels | None
    note: str = Field("", max_length=2000)
    # The text that was shown, if the page says.
    sentence: str | None = None
    revision: str | None = None


class _Joining(Record):
    # The study link's query.
    query: dict[str, str]


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port} ({error.strerror}). Choose another with --port.") from None


class ReviewServer:
    def __init__(self, project: Project) -> None:
        self._store = project.store
        # An answer is on the disk before it is acknowledged.
        self._store.make_durable()
        self._both_versions = project.config.review.both_versions
        self._config_file = project.folder / CONFIG_NAME
        self._saved_at = self._config_file.stat().st_mtime_ns
        self._review_in_file = Project.open(project.folder).config.review
        self._take_up(project)

    def serve(self, listener: socket.socket, prefix: str = "") -> None:
        """Serve until stopped, both at the root and under `prefix`, since a proxy may pass that on or strip it."""
        routes: list[BaseRoute] = [
            Route("/", _file("index.html")),
            Route("/app.js", _file("app.js")),
            Route("/app.css", _file("app.css")),
            Route("/api/queue", self.queue),
            Route("/api/items/{id}", self.item, methods=["GET", "POST"]),
            Route("/api/status", self.status),
            Route("/api/answers", self.answers),
            Route("/api/join", self.join, methods=["POST"]),
            Route("/api/consent", self.consent, methods=["POST"]),
            Route("/api/withdraw", self.withdraw, methods=["POST"]),
        ]
        if prefix:
            routes = [*routes, Mount(prefix, routes=routes)]
        app = Starlette(routes=routes, exception_handlers={Refused: _refusal, InputError: _refusal})
        uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False)).run([listener])

    async def queue(self, request: Request) -> Response:
        person = self._person(request)
        # With neutral, which an item may offer although the set is no longer mixed.
        emotions = self._project.taxonomy.with_contrasts().emotions
        triggers = {name: emotion.trigger for name, emotion in emotions.items()}
        result: dict[str, Any] = {"name": person, "adjudicator": person == ADJUDICATOR, "triggers": triggers}
        if self._study and person.startswith(links.NEWCOMER):
            result |= views.newcomers_view(self._study, person.removeprefix(links.NEWCOMER))
        elif study := self._study_of(person):
            result |= views.workers_view(study, person)
        else:
            result["items"] = [{"id": id, "done": done} for id, done in review.queue(self._store, person)]
        return JSONResponse(result, headers=_HEADERS)

    async def item(self, request: Request) -> Response:
        """Show an item, or on a POST store the answer to it."""
        person = self._person(request)
        id = request.path_params["id"]
        submission = await _body(request, _Submission) if request.method == "POST" else None
        # From here on nothing waits, so what is checked still holds when the answer is stored.
        study = self._study_of(person)
        if study:
            _require_working(study, person)
        item = self._item_of(person, id)
        shown = blind(self._project, id, item.version_id)
        if not shown.sentence:
            raise HTTPException(404, _GONE)
        revision = scenes.revision_of(self._store, item.version_id)

        if not submission:
            assignments.note_shown(self._store, person, id)
            # Anyone who knows a worker's id can open their batch, so a worker's answers are never sent back.
            latest = {} if study else review.latest(self._store, id)
            return JSONResponse(views.item_view(shown, person, latest, self._project.rules), headers=_HEADERS)

        _require_valid(submission, shown)
        result: dict[str, Any] = {"stored": True}
        if isinstance(item, Item):
            self._record(person, item, revision, submission)
        elif study:
            practice_gold = study.answer_check(person, item, submission.labels)
            if practice_gold:
                result["gold"] = practice_gold
        return JSONResponse(result, headers=_HEADERS)

    async def status(self, request: Request) -> Response:
        self._require_adjudicator(request)
        status = review_status(self._project)
        return JSONResponse(status.model_dump() | {"table": status.table()}, headers=_HEADERS)

    async def answers(self, request: Request) -> Response:
        self._require_adjudicator(request)
        given = answers_by(self._project, request.query_params.get("name", ""))
        return JSONResponse({"answers": [answer.model_dump() for answer in given]}, headers=_HEADERS)

    async def join(self, request: Request) -> Response:
        joining = await _body(request, _Joining)
        study_token = joining.query.get("study", "")
        self._follow_changes()
        if not self._study or links.holder_of(self._store, study_token) != links.STUDY:
            raise HTTPException(401, "This study link does not work. Tell the person who runs the study.")
        external_id = joining.query.get(self._study.settings.id_parameter, "").strip()
        self._study.require_room(external_id)
        return JSONResponse({"token": links.workers_token(study_token, external_id)}, headers=_HEADERS)

    async def consent(self, request: Request) -> Response:
        person = self._person(request)
        study = self._require_study(person)
        if person.startswith(links.NEWCOMER):
            study.admit(person.removeprefix(links.NEWCOMER))
        return JSONResponse({"stored": True}, headers=_HEADERS)

    async def withdraw(self, request: Request) -> Response:
        person = self._person(request)
        study = self._require_study(person)
        if person.startswith(WORKER):
            study.withdraw(person)
        return JSONResponse({"stored": True}, headers=_HEADERS)

    def _require_adjudicator(self, request: Request) -> None:
        if self._person(request) != ADJUDICATOR:
            raise HTTPException(403, "Only the adjudicator may see this.")

    def _require_study(self, person: str) -> Study:
        study = self._study_of(person)
        if not study:
            raise HTTPException(403, "Only a crowd's workers are asked this.")
        return study

    def _item_of(self, person: str, id: str) -> Item | Check:
        """Return the item with this id, or a worker's check item, if it is this person's to answer."""
        if self._study_of(person):
            for check in workers.checks_of(self._store, person):
                if check.id == id:
                    return check
        item = review.item(self._store, id) if review.is_in_queue(self._store, person, id) else None
        if not item:
            raise HTTPException(404, _GONE)
        return item

    def _record(self, person: str, item: Item, revision: int, submission: _Submission) -> None:
        answer = Answer(
            person=person,
            labels=submission.labels,
            note=submission.note.strip(),
            revision=revision,
            seconds=assignments.seconds_on_screen(self._store, person, item.id),
        )
        answers.record(self._project, item, answer)

    def _take_up(self, project: Project) -> None:
        """Start to serve with a project's settings.

        Their team is stored once. After that the stored one counts, so that another command can change it.
        """
        crowd = project.config.review.crowd
        self._study = Study(project, crowd) if crowd else None
        assign(project)
        settings = project.config.review.model_copy(update={"annotators": (), "per_item": None})
        self._project = project.with_config(project.config.model_copy(update={"review": settings}))
        self._assigned_at = time.monotonic()

    def _follow_changes(self) -> None:
        """Take up changed settings, and now and then the scenes that a running build has added."""
        try:
            self._reload_settings_if_saved()
        except (InputError, OSError) as error:
            notify(f"The server keeps its earlier settings. {error}")
        if time.monotonic() - self._assigned_at > ASSIGN_EVERY_SECONDS:
            if self._study:
                self._study.free_abandoned()
            assign(self._project)
            self._assigned_at = time.monotonic()

    def _reload_settings_if_saved(self) -> None:
        saved_at = self._config_file.stat().st_mtime_ns
        if saved_at == self._saved_at:
            return
        self._saved_at = saved_at
        config = Project.open(self._project.folder).config
        settings = config.review.model_dump()
        # What has not changed in the file must not undo a flag, or another command's change to the team.
        if config.review.annotators == self._review_in_file.annotators:
            settings["annotators"] = None
        if config.review.per_item == self._review_in_file.per_item:
            settings["per_item"] = None
        if self._both_versions:
            settings["both_versions"] = True
        self._review_in_file = config.review
        self._take_up(self._project.with_config(config.model_copy(update={"review": Review(**settings)})))

    def _study_of(self, person: str) -> Study | None:
        return self._study if person.startswith((WORKER, links.NEWCOMER)) else None

    def _person(self, request: Request) -> str:
        """Return the person whose link a request carries. Refuses anyone who no longer takes part."""
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        person = links.holder_of(self._store, token)
        if person is not None:
            self._follow_changes()
            if person == ADJUDICATOR or person in active_annotators(self._store) or self._study_of(person):
                return person
        raise HTTPException(401, "This link does not work. Ask the maintainer for yours.")


def _require_working(study: Study, name: str) -> None:
    if name.startswith(links.NEWCOMER):
        raise HTTPException(403, "Agree to take part first.")
    worker = study.arrive(name)
    if worker.withdrew:
        raise HTTPException(403, "You have withdrawn.")
    if worker.finished:
        raise HTTPException(403, "You have finished.")


def _refusal(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 403, _HEADERS)


def _require_valid(submission: _Submission, shown: BlindItem) -> None:
    has_other_text = submission.sentence not in (None, shown.sentence)
    if has_other_text or submission.revision not in (None, views.revision_mark(shown)):
        raise HTTPException(404, "That item was corrected while you were reading it, so your answer is not saved.")
    if submission.labels and not shown.offers(submission.labels):
        raise HTTPException(400, "Choose one of the options for each person.")
    if not submission.labels and not submission.note.strip():
        raise HTTPException(400, "Say why.")


async def _body(request: Request, shape: type[R]) -> R:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise HTTPException(413, "That is too long.")
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        raise HTTPException(400, f"Not what was expected: {explain(error, shape)}") from None


def _file(name: str) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        return FileResponse(PAGE / name, headers=_HEADERS)

    return respond
