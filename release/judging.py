"""What a release's test split is good for. This is for the maintainer alone, since it looks at hidden labels."""

import math

from chiaroscuro.pipeline.store import exposure, releases, scenes
from chiaroscuro.release.card import audits_of
from chiaroscuro.release.contents import Contents
from chiaroscuro.release.result import TestSplit

# The share of labels on which one of two models is taken to be right and the other wrong.
DISAGREEMENT = 0.2
# In standard errors, the lead that a two-sided test at 5% finds four times in five.
_FOUND_FOUR_TIMES_IN_FIVE = 1.96 + 0.84


def least_lead(test_scenes: int) -> float:
    """The smallest lead of one model over another, in points of accuracy, that so many scenes will usually show."""
    labels = 2 * test_scenes
    return min(100 * _FOUND_FOUR_TIMES_IN_FIVE * math.sqrt(DISAGREEMENT / labels), 100)


def judge_test_split(contents: Contents) -> TestSplit | None:
    store = contents.project.store
    rows = [row for row in contents.rows if row.split == "test"]
    if not rows:
        return None
    scene_ids = {row.scene_id for row in rows}
    earlier = [version for version in releases.versions(store) if version != contents.version]
    never_public = scene_ids - exposure.shown(store, earlier)
    exposed = never_public & exposure.planned_from_the_seed(store) if contents.made.hides_test_labels else set()
    findings = []
    for part, audit in audits_of(contents.project, rows).items():
        findings += [f"{part}, {finding.code}: {finding.message}" for finding in audit.findings]
    return TestSplit(
        scenes=len(rows),
        imported=len(scene_ids & scenes.imported_ids(store)),
        never_public=len(never_public),
        exposed=sorted(exposed),
        least_lead=round(least_lead(len(rows)), 1),
        findings=findings,
    )
