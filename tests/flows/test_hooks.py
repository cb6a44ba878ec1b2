"""A notice reaches each chat service in its own shape."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest
import requests

from chiaroscuro.flows.hooks import tell
from chiaroscuro.pipeline.project import Project

WORKFLOW = "workflows/0123456789abcdef0123456789abcdef/triggers/manual/paths/invoke?api-version=1&sig=secret"
TEXT_IN = {
    "https://discord.com/api/webhooks/123456789/secret": lambda body: body["content"],
    "https://hooks.slack.com/services/T0000000/B0000000/secret": lambda body: json.dumps(body, ensure_ascii=False),
    f"https://prod-1.westus.logic.azure.com:443/{WORKFLOW}": lambda body: body["attachments"][0]["content"]["body"][-1][
        "text"
    ],
}


@pytest.mark.parametrize("address", TEXT_IN)
def test_a_service_gets_the_text_in_its_shape_and_no_mention(space, monkeypatch, capsys, address):
    heard = []

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    send = requests.Session.send

    def send_to_loopback(session, request, **options):
        request.url = f"http://127.0.0.1:{server.server_port}{urlsplit(request.url).path}"
        return send(session, request, **options | {"proxies": {}})

    monkeypatch.setattr(requests.Session, "send", send_to_loopback)
    space.configure(expand={"notify": {"webhook": address}})
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tell(Project.open(space.project), "stopped", "Ask @everyone")
        server.shutdown()
    (body,) = heard
    assert "project: Ask ＠everyone" in TEXT_IN[address](body)
    assert capsys.readouterr().err == ""
