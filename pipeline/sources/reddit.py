"""A subreddit's new posts, through Reddit's API with the user's own credentials."""

import os
import time
from collections.abc import Iterator

from chiaroscuro.errors import InputError, Stopped, missing_extra
from chiaroscuro.pipeline.files.entries import Parsed, entry
from chiaroscuro.pipeline.store.database import Store

CREDENTIALS = ("REDDIT_CLIENT_ID", "REDDIT_CLIENT_SECRET")


LISTING_LIMIT = 1000


class Subreddit:
    gap: str | None = None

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
            raise InputError(
                f"r/{self._name}: set {' and '.join(CREDENTIALS)} to those of your own Reddit app. Since "
                "November 2025, Reddit must approve a new app first."
            )
        reddit = praw.Reddit(
            client_id=client_id,
            client_secret=secret,
            user_agent=os.environ.get("REDDIT_USER_AGENT", "script:chiaroscuro:1 (emotion dataset builder)"),
            check_for_updates=False,
            check_for_async=False,
        )
        (last_time, last_ids), listed, has_met = self._newest, 0, False
        try:
            for submission in reddit.subreddit(self._name).new(limit=None):
                fields = vars(submission)
                created = fields.get("created_utc", time.time())
                if created < last_time:
                    return
                listed, has_met = listed + 1, has_met or submission.id in last_ids
                if submission.id in last_ids:
                    continue
                if created >= self._newest[0]:
                    self._newest = (created, [submission.id, *(self._newest[1] if created == self._newest[0] else [])])
                yield entry(f"reddit:{self._name}, post {submission.id}", fields)
            if listed and not has_met and (last_time or listed > 0.9 * LISTING_LIMIT):
                missed = (
                    "some since the last pass may be missing. Read it more often"
                    if last_time
                    else "older ones are missing. Read those from a dump"
                )
                self.gap = (
                    f"r/{self._name}: Reddit lists at most {LISTING_LIMIT:,} posts and gave {listed:,}, so {missed}."
                )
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
