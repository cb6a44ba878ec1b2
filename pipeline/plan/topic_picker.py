"""Choose what a slot is written from: a topic or a post."""

from collections import Counter, defaultdict
from statistics import fmean

from chiaroscuro.pipeline.plan.post_picker import PostPicker
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.store import attempts, posts
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.records import Pair


class TopicPicker:
    """Hands out a project's topics any number of times, so that no topic tells an emotion."""

    def __init__(self, project: Project) -> None:
        self.topics = posts.topics(project.store)
        rng(project.secret_seed, "topics").shuffle(self.topics)
        # By topic and emotion, and by topic alone.
        self._uses_for = Counter[tuple[str, str]]()
        self._uses = Counter[str]()
        for (topic_id, pair), count in attempts.topic_uses(project.store).items():
            self._count(topic_id, pair, count)

    def take(self, pair: Pair) -> Post:
        """The topic that these two emotions have had least, and among those the one that was used least."""
        positive, negative = pair

        def wear(topic: Post) -> tuple[int, int]:
            return self._uses_for[topic.id, positive] + self._uses_for[topic.id, negative], self._uses[topic.id]

        topic = min(self.topics, key=wear)
        self._count(topic.id, pair, 1)
        return topic

    def _count(self, topic_id: str, pair: Pair, count: int) -> None:
        self._uses[topic_id] += count
        for emotion in pair:
            self._uses_for[topic_id, emotion] += count


class SourcePicker:
    """With both posts and topics, each emotion gets `topic_share` of topics. When posts run out, topics go on."""

    def __init__(self, project: Project) -> None:
        self._posts = PostPicker(project.store, project.taxonomy, project.secret_seed)
        self._topics = TopicPicker(project)
        self._share = project.config.topic_share
        # For each emotion, how many more topics it is due than it has had in this run.
        self._topics_due: dict[str, float] = defaultdict(float)

    def take(self, pair: Pair) -> Post | None:
        if not self._topics.topics:
            return self._posts.take(pair)
        for emotion in pair:
            self._topics_due[emotion] += self._share
        # A topic would count for both emotions, so it is taken when they are due half of one on average.
        is_topics_turn = fmean(self._topics_due[emotion] for emotion in pair) >= 0.5
        post = None if is_topics_turn else self._posts.take(pair)
        if post:
            return post
        for emotion in pair:
            self._topics_due[emotion] -= 1
        return self._topics.take(pair)
