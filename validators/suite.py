"""Run every validator on a version."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.taxonomy.records import Record, Version, Violation
from chiaroscuro.validators import language, leakage, length, references, roles, single_cause, spans, style, valence
from chiaroscuro.validators.rules import CustomValidator, Profile, Rules


class Validator(NamedTuple):
    check: Callable[[Version, Rules, Profile], Iterable[Violation]]
    # Whether a version has the fields that the check needs. Without them it is skipped.
    applies_to: Callable[[Version], bool]


def _always(version: Version) -> bool:
    return True


def _has_emotions(version: Version) -> bool:
    return any(agent.emotion or agent.gold for agent in version.agents)


def _has_spans(version: Version) -> bool:
    return version.cause_span is not None or any(agent.evidence is not None for agent in version.agents)


def _has_roles(version: Version) -> bool:
    return any(agent.role is not None for agent in version.agents)


def _has_explanation(version: Version) -> bool:
    return bool(version.cause_effect_relation)


VALIDATORS = {
    "valence": Validator(valence.check, _has_emotions),
    "language": Validator(language.check, _always),
    "leakage": Validator(leakage.check, _always),
    "length": Validator(length.check, _always),
    "style": Validator(style.check, _always),
    "references": Validator(references.check, _always),
    "spans": Validator(spans.check, _has_spans),
    "roles": Validator(roles.check, _has_roles),
    "single_cause": Validator(single_cause.check, _has_explanation),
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
        skipped=tuple(name for name, validator in VALIDATORS.items() if not validator.applies_to(version)),
    )


def violations(version: Version, rules: Rules, profile: Profile) -> list[Violation]:
    faults: list[Violation] = []
    for validator in VALIDATORS.values():
        if validator.applies_to(version):
            faults += validator.check(version, rules, profile)
    if profile == "strict":
        for custom in rules.custom:
            faults += _run_custom(custom, version)
    return faults


def violations_of_both_profiles(version: Version, rules: Rules) -> list[Violation]:
    """Return all that a scene of our own must be free of. A fault that both profiles see is listed once."""
    strict = violations(version, rules, "strict")
    seen = {_identity(violation) for violation in strict}
    return strict + [violation for violation in violations(version, rules, "paper") if _identity(violation) not in seen]


def _identity(violation: Violation) -> Hashable:
    """The profiles may word a fault differently, so its place identifies it if it has one."""
    return violation.validator, violation.span or violation.message


def _run_custom(custom: CustomValidator, version: Version) -> list[Violation]:
    try:
        return [Violation.model_validate(violation) for violation in custom(version) or ()]
    except Exception as error:
        first_line, _, _ = str(error).partition("\n")
        sentence = f" on '{version.sentence[:60]}'"
        its_words = f": {first_line}" if first_line else ""
        refusal = InputError(
            f"The validator {custom.__name__} failed{sentence} ({type(error).__name__}{its_words}). "
            "It must take a Version and return or yield Violations."
        )
        refusal.quotes = (sentence, its_words)
        raise refusal from error
