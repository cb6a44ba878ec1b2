"""A subreddit's new posts, through Reddit's API with the user's own credentials."""

import os
import time
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from chiaroscuro.errors import InputError, Stopped, missing_extra
from chiaroscuro.pipeline.files.entries import Parsed, entry
from chiaroscuro.pipeline.store import remembered
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import notify

CREDENTIALS = ("REDDIT_CLIENT_ID", "REDDIT_CLIENT_SECRET")
LISTING_LIMIT = 1000


class Subreddit:
    def __init__(self, name: str, store: Store) -> None:
        self._name = name
        self._store = store
        # The time of the newest post that was read, and the ids of all the posts of that time.
        self._newest_time, self._newest_ids = remembered.NEWEST_ON_REDDIT.get(store, name.lower())
        # A warning, if Reddit's listing ended before the pass was complete.
        self.gap: str | None = None

    def new_posts(self) -> Iterator[Parsed]:
        """Yield posts from the newest back to where the last complete pass began."""
        reddit = self._connect()
        import prawcore

        try:
            yield from self._unread(reddit.subreddit(self._name).new(limit=None))
        except prawcore.PrawcoreException as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status == 401 or isinstance(error, prawcore.OAuthException):
                raise InputError(f"Reddit refused the credentials. Check {' and '.join(CREDENTIALS)}.") from None
            if status == 403:
                raise InputError(
                    f"Reddit refused access to r/{self._name}. It may be private, or your app may lack Reddit's "
                    "approval. Check both, or read a file."
                ) from None
            if status in (302, 404):
                raise InputError(f"r/{self._name} does not exist or is private. Check the name.") from None
            raise Stopped(f"Reddit did not answer ({status or 'no connection'}). Run the same command later.") from None

    def remember(self) -> None:
        """Note how far this pass read. Call it once all is stored, so that an interrupted pass leaves no gap."""
        remembered.NEWEST_ON_REDDIT.set(self._store, self._name.lower(), (self._newest_time, self._newest_ids))

    def _connect(self) -> Any:
        try:
            import praw
        except ImportError:
            raise missing_extra("reddit", "Reading a subreddit") from None
        client_id, secret = (os.environ.get(name) for name in CREDENTIALS)
        if not client_id or not secret:
            raise InputError(
                f"r/{self._name}: set {' and '.join(CREDENTIALS)} to those of your own Reddit app. Since "
                "November 2025, Reddit must approve a new app first, and its terms may not allow your use: see "
                "docs/sources.md."
            )
        return praw.Reddit(
            client_id=client_id,
            client_secret=secret,
            user_agent=_user_agent(),
            check_for_updates=False,
            check_for_async=False,
        )

    def _unread(self, listing: Iterator[Any]) -> Iterator[Parsed]:
        last_time = self._newest_time
        last_ids = self._newest_ids
        listed = 0
        reached_last_pass = False
        for submission in listing:
            # Asking for an attribute that a submission lacks would send a request.
            fields = vars(submission)
            created = fields.get("created_utc", time.time())
            if created < last_time:
                return
            listed += 1
            if submission.id in last_ids:
                reached_last_pass = True
                continue
            if created > self._newest_time:
                self._newest_time = created
                self._newest_ids = [submission.id]
            elif created == self._newest_time:
                self._newest_ids = [submission.id, *self._newest_ids]
            yield entry(f"reddit:{self._name}, post {submission.id}", fields)
        if listed and not reached_last_pass:
            self._note_gap(listed, is_first_pass=not last_time)

    def _note_gap(self, listed: int, is_first_pass: bool) -> None:
        if not is_first_pass:
            missed = "some since the last pass may be missing. Read it more often"
        elif listed > 0.9 * LISTING_LIMIT:
            missed = "older ones are missing. Read those from a dump"
        else:
            return
        self.gap = f"r/{self._name}: Reddit lists at most {LISTING_LIMIT:,} posts and gave {listed:,}, so {missed}."


def _user_agent() -> str:
    """Reddit asks that it name the app's owner."""
    if stated := os.environ.get("REDDIT_USER_AGENT"):
        return stated
    app = f"script:chiaroscuro:{version('chiaroscuro')}"
    if owner := os.environ.get("REDDIT_USERNAME"):
        return f"{app} (by /u/{owner.rpartition('/')[2]})"
    notify("Reddit asks that an app name its owner, and may refuse one that does not. Set REDDIT_USERNAME.")
    return app
