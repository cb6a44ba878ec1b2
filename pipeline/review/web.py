"""The annotation page's server. Every request for data needs a private link's token."""

import hashlib
import secrets
import socket
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import uvicorn
from pydantic import Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, Answer, Item
from chiaroscuro.pipeline.review import answers
from chiaroscuro.pipeline.review.assignment import assign, team
from chiaroscuro.pipeline.review.blind import blind
from chiaroscuro.pipeline.store import assignments, review, scenes
from chiaroscuro.taxonomy.records import Labels, Record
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


class _Submission(Record):
    labels: Labels | None
    note: str = Field("", max_length=2000)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port} ({error.strerror}). Choose another with --port.") from None


def issue_tokens(project: Project, revoke_old: bool) -> dict[str, str]:
    """A new token for each person. Only hashes are stored, so earlier links keep working but cannot be shown again."""
    assign(project)
    tokens = {person: secrets.token_urlsafe(18) for person in (*team(project)[0], ADJUDICATOR)}
    assignments.add_links(project.store, {_hash(token): person for person, token in tokens.items()}, revoke_old)
    return tokens


def serve(project: Project, listener: socket.socket) -> None:
    # An answer is on the disk before it is acknowledged.
    project.store.make_durable()
    api = _Api(project)
    routes = [
        Route(url, _file(name)) for url, name in {"/": "index.html", "/app.js": "app.js", "/app.css": "app.css"}.items()
    ]
    routes += [Route("/api/queue", api.queue), Route("/api/items/{id}", api.item, methods=["GET", "POST"])]
    uvicorn.Server(uvicorn.Config(Starlette(routes=routes), log_level="error", access_log=False)).run([listener])


class _Api:
    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project.store
        self._assigned_at = time.monotonic()

    async def queue(self, request: Request) -> Response:
        person = self._person(request)
        # Scenes that a running build has accepted join here.
        if time.monotonic() - self._assigned_at > ASSIGN_EVERY_SECONDS:
            assign(self._project)
            self._assigned_at = time.monotonic()
        items = [{"id": id, "done": done} for id, done in review.queue(self._store, person)]
        triggers = {name: emotion.trigger for name, emotion in self._project.taxonomy.emotions.items()}
        result = {"name": person, "adjudicator": person == ADJUDICATOR, "items": items, "triggers": triggers}
        return JSONResponse(result, headers=_HEADERS)

    async def item(self, request: Request) -> Response:
        person = self._person(request)
        item = review.item(self._store, request.path_params["id"])
        if not item or not review.is_in_queue(self._store, person, item.id):
            raise HTTPException(404, "This item is not in your list.")
        if request.method != "POST":
            return JSONResponse(self._view(item, person), headers=_HEADERS)
        submission = await _submission(request)
        if submission.labels and not answers.fits(self._project, item, submission.labels):
            raise HTTPException(400, "Choose one of the options for each person.")
        if not submission.labels and not submission.note.strip():
            raise HTTPException(400, "Say why.")
        revision = scenes.revision_of(self._store, item.version_id)
        answer = Answer(person=person, labels=submission.labels, note=submission.note.strip(), revision=revision)
        answers.record(self._project, item, answer)
        return JSONResponse({"stored": True}, headers=_HEADERS)

    def _person(self, request: Request) -> str:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        person = assignments.person_with_link(self._store, _hash(token))
        if person is None or (person != ADJUDICATOR and person not in self._store.get("annotators")):
            raise HTTPException(401, "This link does not work. Ask the maintainer for yours.")
        return str(person)

    def _view(self, item: Item, person: str) -> dict[str, Any]:
        shown, latest = blind(self._project, item), review.latest(self._store, item.id)
        own = latest.pop(person, None)
        places = [locate(who.role, shown.sentence, self._project.rules) for who in shown.people]
        parts, position = list[dict[str, Any]](), 0
        for start, end, index in sorted((*place, index) for index, place in enumerate(places) if place):
            if start >= position:
                parts += [
                    {"text": shown.sentence[position:start]},
                    {"text": shown.sentence[start:end], "person": index},
                ]
                position = end
        view = shown.model_dump() | {"parts": [*parts, {"text": shown.sentence[position:]}]}
        view["answer"] = own and own.model_dump(exclude={"source"})
        if person == ADJUDICATOR:
            view["answers"] = [answer.model_dump(exclude={"source"}) for _, answer in sorted(latest.items())]
        return view


async def _submission(request: Request) -> _Submission:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise HTTPException(413, "The note is too long.")
    try:
        return _Submission.model_validate_json(body)
    except ValidationError:
        raise HTTPException(400, "Expected two labels or null, and a note of at most 2,000 characters.") from None


def _file(name: str) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        return FileResponse(PAGE / name, headers=_HEADERS)

    return respond


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
