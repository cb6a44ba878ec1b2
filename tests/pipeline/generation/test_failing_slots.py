"""Slots that keep failing, and what they do to the totals."""

from balance import assert_balanced
from sent import brief, stage
from simulated_replies import field


def test_a_slot_that_keeps_failing_trades_its_type_and_the_totals_hold(space):
    stubborn = []

    def one_combination_fails(request):
        if stage(request) == "draft":
            asked = [field(brief(request), name) for name in ("Positive emotion", "Negative emotion", "Scenario type")]
            stubborn[:] = stubborn or asked
            return "no" if asked == stubborn else None

    space.endpoint.script = one_combination_fails
    assert space.build(24, "--concurrency", 1).json["discards"] == 3
    assert_balanced(space.rows(), 24)


def test_a_run_of_bad_luck_in_the_last_slot_does_not_cost_the_totals(space):
    drafts = []

    def last_slot_fails_four_times(request):
        drafts.extend([request] * (stage(request) == "draft"))
        return "no" if stage(request) == "draft" and 12 <= len(drafts) < 16 else None

    space.endpoint.script = last_slot_fails_four_times
    assert space.build(12, "--concurrency", 1).json["discards"] == 4
    assert_balanced(space.rows(), 12)


def test_a_type_that_never_works_is_reported_as_a_shortfall(space):
    space.endpoint.script = lambda r: "no" if field(brief(r), "Scenario type") == "zero_sum" else None
    summary = space.build(12, posts=100).json
    assert summary["type_shortfall"] == {"zero_sum": 2}
    assert_balanced(space.rows(), 12, types=False)
