"""A subreddit's new posts, through Reddit's API with the user's own credentials."""

import os
import time
from collections.abc import Iterator

from chiaroscuro.errors import InputError, Stopped, missing_extra
from chiaroscuro.pipeline.files.entries import Parsed, entry
from chiaroscuro.pipeline.store.database import Store

CREDENTIALS = ("REDDIT_CLIENT_ID", "REDDIT_CLIENT_SECRET")


class Subreddit:
    def __init__(self, name: str, store: Store) -> None:
        self._name, self._store, self._key = name, store, f"reddit:{name.lower()}"
        self._newest: tuple[float, list[str]] = tuple(store.get(self._key, (0, [])))

    def new_posts(self) -> Iterator[Parsed]:
        """From the newest back to where the last complete pass began."""
        try:
            import praw
            import prawcore
        except ImportError:
            raise missing_extra("reddit", "Reading a subreddit") from None
        client_id, secret = (os.environ.get(name) for name in CREDENTIALS)
        if not client_id or not secret:
            raise InputError(f"r/{self._name}: set {' and '.join(CREDENTIALS)} to those of your own Reddit app.")
        reddit = praw.Reddit(
            client_id=client_id,
            client_secret=secret,
            user_agent=os.environ.get("REDDIT_USER_AGENT", "script:chiaroscuro:1 (emotion dataset builder)"),
            check_for_updates=False,
            check_for_async=False,
        )
        last_time, last_ids = self._newest
        try:
            for submission in reddit.subreddit(self._name).new(limit=None):
                fields = vars(submission)
                created = fields.get("created_utc", time.time())
                if created < last_time:
                    return
                if submission.id in last_ids:
                    continue
                if created >= self._newest[0]:
                    self._newest = (created, [submission.id, *(self._newest[1] if created == self._newest[0] else [])])
                yield entry(f"reddit:{self._name}, post {submission.id}", fields)
        except prawcore.PrawcoreException as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status == 401 or isinstance(error, prawcore.OAuthException):
                raise InputError(f"Reddit refused the credentials. Check {' and '.join(CREDENTIALS)}.") from None
            if status in (302, 403, 404):
                raise InputError(f"r/{self._name} does not exist or is private. Check the name.") from None
            raise Stopped(f"Reddit did not answer ({status or 'no connection'}). Run the same command later.") from None

    def remember(self) -> None:
        """Call this once all of the pass is stored, so that an interrupted one leaves no gap."""
        self._store.set(self._key, self._newest)
