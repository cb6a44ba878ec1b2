"""`preview` writes scenes that do not count."""


def test_preview_leaves_the_quotas_and_posts_alone(space):
    shown = space.run("preview", "--scenes", 2, "--source", space.posts(5), *space.model).out
    assert shown.count("non_physical") == 2
    status = space.status()
    assert (status["scenes"], status["work"]["posts"], status["calls"]) == (0, {"fresh": 5}, 6)
