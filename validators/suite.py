"""Run every validator on a version."""

from collections.abc import Callable, Iterable

from chiaroscuro.errors import InputError
from chiaroscuro.taxonomy.records import Record, Version, Violation
from chiaroscuro.validators import leakage, length, references, roles, single_cause, spans, style, valence
from chiaroscuro.validators.rules import CustomValidator, Profile, Rules

Validator = Callable[[Version, Rules, Profile], Iterable[Violation]]

# Each validator, and whether a version has the fields that it needs.
VALIDATORS: dict[str, tuple[Validator, Callable[[Version], bool]]] = {
    "valence": (valence.check, lambda v: any(agent.emotion or agent.gold for agent in v.agents)),
    "leakage": (leakage.check, lambda v: True),
    "length": (length.check, lambda v: True),
    "style": (style.check, lambda v: True),
    "references": (references.check, lambda v: True),
    "spans": (spans.check, lambda v: v.cause_span is not None or any(a.evidence is not None for a in v.agents)),
    "roles": (roles.check, lambda v: any(agent.role is not None for agent in v.agents)),
    "single_cause": (single_cause.check, lambda v: bool(v.cause_effect_relation)),
}


class Report(Record):
    violations: tuple[Violation, ...]
    advice: tuple[Violation, ...]
    skipped: tuple[str, ...]


def validate(version: Version, rules: Rules, profile: Profile = "strict") -> Report:
    advises = profile == "strict" and not rules.nrc_gate
    return Report(
        violations=tuple(violations(version, rules, profile)),
        advice=tuple(leakage.nrc_hits(version, rules)) if advises else (),
        skipped=tuple(name for name, (_, applies) in VALIDATORS.items() if not applies(version)),
    )


def violations(version: Version, rules: Rules, profile: Profile) -> list[Violation]:
    found = [v for check, applies in VALIDATORS.values() if applies(version) for v in check(version, rules, profile)]
    if profile == "strict":
        found += [violation for custom in rules.custom for violation in _run_custom(custom, version)]
    return found


def violations_of_both_profiles(version: Version, rules: Rules) -> list[Violation]:
    """What a scene of our own must be free of. A fault that both profiles see is listed once."""
    found = violations(version, rules, "strict")
    seen = {(violation.validator, violation.span or violation.message) for violation in found}
    return found + [v for v in violations(version, rules, "paper") if (v.validator, v.span or v.message) not in seen]


def _run_custom(custom: CustomValidator, version: Version) -> list[Violation]:
    try:
        return [Violation.model_validate(violation) for violation in custom(version) or ()]
    except Exception as error:
        raise InputError(
            f"The validator {custom.__name__} failed on '{version.sentence[:60]}' ({type(error).__name__}: "
            f"{str(error).partition(chr(10))[0]}). It must take a Version and return or yield Violations."
        ) from error
