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
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Review
from chiaroscuro.pipeline.project import CONFIG_NAME, Project
from chiaroscuro.pipeline.records import ADJUDICATOR, WORKER, Answer, Item
from chiaroscuro.pipeline.review import answers, links
from chiaroscuro.pipeline.review.annotators import review_status
from chiaroscuro.pipeline.review.assignment import assign
from chiaroscuro.pipeline.review.blind import BlindItem, blind
from chiaroscuro.pipeline.review.crowd import Refused, Study
from chiaroscuro.pipeline.store import decisions, review, scenes, workers
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.taxonomy.records import Labels, Record
from chiaroscuro.taxonomy.yaml_file import explain
from chiaroscuro.validators.mentions import locate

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
        self._config_file, self._both_versions = project.folder / CONFIG_NAME, project.config.review.both_versions
        self._saved_at, self._in_file = self._config_file.stat().st_mtime_ns, Project.open(project.folder).config.review
        self._shown_at: dict[str, tuple[str, float]] = {}
        self._take_up(project)

    def serve(self, listener: socket.socket, prefix: str = "") -> None:
        """A proxy may pass its path prefix on, or strip it."""
        files = {"/": "index.html", "/app.js": "app.js", "/app.css": "app.css"}
        routes: list[BaseRoute] = [Route(url, _file(name)) for url, name in files.items()]
        routes += [Route("/api/queue", self.queue), Route("/api/items/{id}", self.item, methods=["GET", "POST"])]
        routes += [Route("/api/status", self.status), Route("/api/join", self.join, methods=["POST"])]
        routes += [Route("/api/consent", self.consent, methods=["POST"])]
        app = Starlette(routes=[*routes, *([Mount(prefix, routes=routes)] if prefix else [])])
        uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False)).run([listener])

    async def queue(self, request: Request) -> Response:
        person = self._person(request)
        triggers = {name: emotion.trigger for name, emotion in self._project.taxonomy.emotions.items()}
        result: dict[str, Any] = {"name": person, "adjudicator": person == ADJUDICATOR, "triggers": triggers}
        if study := self._study_of(person):
            worker = study.arrive(person)
            code = study.settings.completion_code if study.finish_if_done(worker) else None
            items = [{"id": id, "done": done, "practice": practice} for id, done, practice in study.queue(worker)]
            result["worker"] = {"consent": None if worker.consent else study.consent, "code": code}
            result |= {"name": worker.external_id, "instructions": study.instructions}
            items = items if worker.consent and not code else []
        else:
            items = [{"id": id, "done": done} for id, done in review.queue(self._store, person)]
        return JSONResponse(result | {"items": items}, headers=_HEADERS)

    async def item(self, request: Request) -> Response:
        person, id = self._person(request), request.path_params["id"]
        # From here on nothing waits, so what is checked still holds when the answer is stored.
        submission = await _body(request, _Submission) if request.method == "POST" else None
        study, check = self._study_of(person), None
        if study:
            if (worker := study.arrive(person)).finished or not worker.consent:
                raise HTTPException(403, "You have finished." if worker.finished else "Agree to take part first.")
            check = next((own for own in workers.checks_of(self._store, person) if own.id == id), None)
        item = check or (review.item(self._store, id) if review.is_in_queue(self._store, person, id) else None)
        if not item or not (shown := blind(self._project, id, item.version_id)).sentence:
            raise HTTPException(404, _GONE)
        revision = scenes.revision_of(self._store, item.version_id)
        if not submission:
            self._shown_at[person] = id, time.monotonic()
            # Anyone who knows a worker's id can open their batch, so a worker's answers are never sent back.
            view = self._view(shown, person, {} if study else review.latest(self._store, id))
            return JSONResponse(view, headers=_HEADERS)
        if submission.sentence not in (None, shown.sentence):
            raise HTTPException(404, "That sentence was corrected while you were reading it. It will come again.")
        if submission.labels and not shown.offers(submission.labels):
            raise HTTPException(400, "Choose one of the options for each person.")
        if not submission.labels and not submission.note.strip():
            raise HTTPException(400, "Say why.")
        if isinstance(item, Item):
            last, since = self._shown_at.get(person, (None, 0))
            seconds = time.monotonic() - since if last == id else None
            answers.record(
                self._project,
                item,
                Answer(
                    person=person,
                    labels=submission.labels,
                    note=submission.note.strip(),
                    revision=revision,
                    seconds=seconds,
                ),
            )
        gold = study.answer_check(person, check, submission.labels) if study and check else None
        return JSONResponse({"stored": True} | ({"gold": gold} if gold else {}), headers=_HEADERS)

    async def status(self, request: Request) -> Response:
        if self._person(request) != ADJUDICATOR:
            raise HTTPException(403, "Only the adjudicator may see this.")
        found = review_status(self._project)
        return JSONResponse(found.model_dump() | {"table": found.table()}, headers=_HEADERS)

    async def join(self, request: Request) -> Response:
        query = (await _body(request, _Joining)).query
        self._follow_changes()
        if not self._study or links.holder_of(self._store, query.get("study", "")) != links.STUDY:
            raise HTTPException(401, "This study link does not work. Tell the person who runs the study.")
        try:
            name = self._study.join(query.get(self._study.settings.id_parameter, ""))
        except Refused as refusal:
            raise HTTPException(403, str(refusal)) from None
        return JSONResponse({"token": links.issue_token(self._store, name)}, headers=_HEADERS)

    async def consent(self, request: Request) -> Response:
        if not (study := self._study_of(person := self._person(request))):
            raise HTTPException(403, "Only a crowd's workers are asked this.")
        study.agree(study.arrive(person))
        return JSONResponse({"stored": True}, headers=_HEADERS)

    def _take_up(self, project: Project) -> None:
        """The team is set once. After that it is the stored one, so that another command can change it."""
        crowd = project.config.review.crowd
        self._study = Study(project, crowd) if crowd else None
        assign(project)
        settings = project.config.review.model_copy(update={"annotators": (), "per_item": None})
        self._project = project.with_config(project.config.model_copy(update={"review": settings}))
        self._assigned_at = time.monotonic()

    def _follow_changes(self) -> None:
        """Of the settings, and of the scenes, which a running build adds to."""
        try:
            if (saved_at := self._config_file.stat().st_mtime_ns) != self._saved_at:
                self._saved_at, config = saved_at, Project.open(self._project.folder).config
                same = {
                    key: None
                    for key in ("annotators", "per_item")
                    if dict(config.review)[key] == dict(self._in_file)[key]
                }
                own = config.review.model_dump() | same | ({"both_versions": True} if self._both_versions else {})
                self._in_file = config.review
                self._take_up(self._project.with_config(config.model_copy(update={"review": Review(**own)})))
        except (InputError, OSError) as error:
            notify(f"The server keeps its earlier settings. {error}")
        if time.monotonic() - self._assigned_at > ASSIGN_EVERY_SECONDS:
            if self._study:
                self._study.free_abandoned()
            assign(self._project)
            self._assigned_at = time.monotonic()

    def _study_of(self, person: str) -> Study | None:
        return self._study if person.startswith(WORKER) else None

    def _person(self, request: Request) -> str:
        person = links.holder_of(self._store, request.headers.get("authorization", "").removeprefix("Bearer "))
        if person is not None:
            self._follow_changes()
            on_team = person in self._store.get("annotators") and person not in decisions.voided(self._store)
            if person == ADJUDICATOR or on_team or self._study_of(person):
                return person
        raise HTTPException(401, "This link does not work. Ask the maintainer for yours.")

    def _view(self, shown: BlindItem, person: str, latest: dict[str, Answer]) -> dict[str, Any]:
        places = [locate(who.role, shown.sentence, self._project.rules) for who in shown.people]
        parts, position = list[dict[str, Any]](), 0
        for start, end, index in sorted((*place, index) for index, place in enumerate(places) if place):
            if start >= position:
                parts += [
                    {"text": shown.sentence[position:start]},
                    {"text": shown.sentence[start:end], "person": index},
                ]
                position = end
        given = {
            name: answer.model_dump(include={"person", "labels", "note"}) for name, answer in sorted(latest.items())
        }
        view = shown.model_dump() | {"parts": [*parts, {"text": shown.sentence[position:]}]}
        view["answer"] = given.pop(person, None)
        return view | ({"answers": list(given.values())} if person == ADJUDICATOR else {})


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
