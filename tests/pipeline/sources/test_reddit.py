"""A subreddit as a source, against a stand-in on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import praw

from post_files import EXPECTED, POSTS, listing, stored
from simulated_replies import synthetic_post


class RedditStandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        self.reply({"access_token": "token", "expires_in": 3600, "scope": "*", "token_type": "bearer"})

    def do_GET(self):
        newest_first = self.server.posts[::-1]
        start = next((i + 1 for i, post in enumerate(newest_first) if f"after=t3_{post['id']}" in self.path), 0)
        page = newest_first[start : start + 2]
        self.reply(listing(page, f"t3_{page[-1]['id']}" if start + 2 < len(newest_first) else None))

    def reply(self, content):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


def test_a_subreddit_continues_from_where_it_stopped(space, monkeypatch):
    assert "REDDIT_CLIENT_ID" in space.run("ingest", "r/AmItheAsshole", expect=2).err
    posts = [
        post | {"created_utc": 100 + n // 2, "author": "someone", "subreddit": "AmItheAsshole"}
        for n, post in enumerate(POSTS)
    ]
    with ThreadingHTTPServer(("127.0.0.1", 0), RedditStandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        (space.folder / "config").mkdir()
        (space.folder / "config/praw.ini").write_text(f"[DEFAULT]\noauth_url={url}\nreddit_url={url}\n")
        monkeypatch.setenv("XDG_CONFIG_HOME", str(space.folder / "config"))
        monkeypatch.setenv("REDDIT_CLIENT_ID", "a")
        monkeypatch.setenv("REDDIT_CLIENT_SECRET", "b")
        # Nothing is sent unless PRAW has taken the stand-in's address.
        settings = praw.config.Config("DEFAULT")
        assert settings.oauth_url == settings.reddit_url == url
        for available, new in ((3, 3), (3, 0), (6, 3)):
            server.posts = posts[:available]
            result = space.run("ingest", "r/AmItheAsshole", "--json").json
            assert result["read"] == result["kept"] == new
            assert not result["warnings"]
        server.posts = [synthetic_post(9) | {"created_utc": 200}]
        assert "may be missing" in space.run("ingest", "r/AmItheAsshole", "--dry-run").err
        server.shutdown()
    assert sorted(stored(space)) == sorted(EXPECTED)
