"""A stand-in for the Hugging Face Hub on loopback, with just the routes that publishing uses."""

import base64
import hashlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support import start

NO_ROUTE = 404, {"error": "No such route"}


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        # None until the repository is made.
        self.private = None
        self.commits = [{}]
        self.titles = ["initial commit"]
        self.tags = {}
        self.objects = {}
        # The next request to a route named here fails.
        self.fail_once = set()
        self.card_fault = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def files(self, revision):
        return self.commits[self.number_of(revision)]

    def edit_card(self, change):
        """Change the card as a person would on the Hub's site."""
        files = self.files("main")
        self.commits.append(files | {"README.md": change(files["README.md"].decode()).encode()})
        self.titles.append("Update README.md")

    def number_of(self, revision):
        """Return the place in `commits` of a tag, a commit's id, or main."""
        if revision in self.tags:
            return self.tags[revision]
        return int(revision) if len(revision) == 40 else len(self.commits) - 1


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, content = self.route(self.path.partition("?")[0].strip("/").split("/"), body)
        payload = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("etag", _blob(payload))
        self.send_header("x-repo-commit", f"{len(self.server.commits) - 1:040d}")
        self.send_header("content-length", len(payload))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(payload)

    do_POST = do_PUT = do_HEAD = do_DELETE = do_GET

    def log_message(self, *_):
        pass

    def route(self, parts, body):
        hub = self.server
        if parts[0] == "object":
            hub.objects[parts[1]] = body
            return 200, {}
        if refusal := self.refusal(parts):
            return refusal
        if self.command in ("GET", "HEAD"):
            return self.read(parts)
        return self.upload(parts, body) or self.change(parts, body)

    def refusal(self, parts):
        token = self.headers.get("authorization", "")
        if token not in ("Bearer hf_write", "Bearer hf_read"):
            return 401, {"error": "Not allowed"}
        if token == "Bearer hf_read" and self.command not in ("GET", "HEAD"):
            return 403, {"error": "Not allowed"}
        if failing := self.server.fail_once & set(parts):
            self.server.fail_once -= failing
            return 400, {"error": "Broken off"}
        return None

    def read(self, parts):
        hub = self.server
        head = f"{len(hub.commits) - 1:040d}"
        match parts:
            case ["datasets", _, _, "resolve", revision, *path]:
                return 200, hub.files(revision)["/".join(path)]
            case [*_, "commits", revision]:
                return 200, [_logged(number, hub.titles[number]) for number in range(hub.number_of(revision), -1, -1)]
            case ["api", "datasets", owner, name] | ["api", "datasets", owner, name, "revision", _]:
                siblings = [{"rfilename": path} for path in hub.files("main")]
                return 200, {"id": f"{owner}/{name}", "private": hub.private, "sha": head, "siblings": siblings}
            case [*_, "refs"]:
                tags = [{"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": head} for tag in hub.tags]
                return 200, {"branches": [], "converts": [], "tags": tags, "pullRequests": []}
            case [*_, "tree", revision]:
                return 200, [_listed(path, content) for path, content in hub.files(revision).items()]
        return NO_ROUTE

    def upload(self, parts, body):
        """Answer the routes that make a commit, and return None for any other."""
        hub = self.server
        match parts:
            case ["api", "validate-yaml"]:
                return (400, {"errors": [{"message": hub.card_fault}]}) if hub.card_fault else (200, {})
            case [*_, "preupload", _]:
                return 200, {"files": [self.preupload(file["path"]) for file in json.loads(body)["files"]]}
            case [*_, "objects", "batch"]:
                objects = json.loads(body)["objects"]
                for wanted in objects:
                    wanted["actions"] = {"upload": {"href": f"{hub.url}/object/{wanted['oid']}"}}
                return 200, {"objects": objects}
            case ["api", "datasets", owner, name, "commit", _]:
                id = self.commit(map(json.loads, body.splitlines()))
                return 200, {"commitOid": id, "commitUrl": f"{hub.url}/datasets/{owner}/{name}/commit/{id}"}
        return None

    def change(self, parts, body):
        hub = self.server
        match parts:
            case ["api", "repos", "create"]:
                order = json.loads(body)
                if hub.private is None:
                    hub.private = order.get("private") is True or order.get("visibility") == "private"
                return 200, {"url": f"{hub.url}/datasets/{order['organization']}/{order['name']}"}
            case [*_, "settings"]:
                hub.private = False
                return 200, {}
            case [*_, "tag", tag] if self.command == "DELETE":
                del hub.tags[tag]
                return 200, {}
            case [*_, "tag", revision]:
                hub.tags[json.loads(body)["tag"]] = int(revision)
                return 200, {}
        return NO_ROUTE

    def preupload(self, path):
        old = self.server.commits[-1].get(path)
        large = path.endswith(".parquet")
        oid = None
        if old:
            oid = hashlib.sha256(old).hexdigest() if large else _blob(old)
        return {"path": path, "uploadMode": "lfs" if large else "regular", "shouldIgnore": False, "oid": oid}

    def commit(self, lines):
        hub = self.server
        files = dict(hub.commits[-1])
        for line in lines:
            value = line["value"]
            if line["key"] == "header":
                hub.titles.append(value["summary"])
            elif line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = hub.objects[value["oid"]]
            elif line["key"] == "deletedFile":
                del files[value["path"]]
        hub.commits.append(files)
        return f"{len(hub.commits) - 1:040d}"


def _listed(path, content):
    return {"type": "file", "path": path, "size": len(content), "oid": _blob(content)}


def _logged(number, title):
    return {"id": f"{number:040d}", "authors": [], "date": "2026-01-01T00:00:00.000Z", "title": title, "message": ""}


def _blob(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def environment_for(hub, token="hf_write"):
    assert hub.url.startswith("http://127.0.0.1:")
    home = str(Path("hf-home").absolute())
    return os.environ | {"HF_ENDPOINT": hub.url, "HF_TOKEN": token, "HF_HUB_DISABLE_XET": "1", "HF_HOME": home}


def publish(hub, folder, *flags, **options):
    return with_hub(hub, "publish", folder, *flags, **options)


def with_hub(hub, *arguments, token="hf_write", expect=0, typed="", repo=("--repo", "me/scenes")):
    # A process of its own, because the Hub client reads its endpoint once, when it is imported.
    process = start(*arguments, *repo, env=environment_for(hub, token), stdin=subprocess.PIPE)
    out, err = process.communicate(typed)
    assert (process.returncode, "Traceback" in err) == (expect, False), err
    return out + err
