"""Carry one attempt from its draft to two valid versions, or to a reason.

Nothing here touches the store. Given the same replies an attempt takes the same course, which is what
lets a killed run, a batch wave and a remote worker all be replayed from the ledger.
"""

import asyncio
from pathlib import Path

from chiaroscuro.pipeline.calls.request import Ask, BadReply, Request
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.generation import checks
from chiaroscuro.pipeline.generation.free_style import FreeStyle
from chiaroscuro.pipeline.generation.guided_style import GuidedStyle
from chiaroscuro.pipeline.generation.judge import BlindJudge
from chiaroscuro.pipeline.generation.style import Style, Wording
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Draft, Outcome, PromptSet, Render
from chiaroscuro.taxonomy.records import MODES, Contrast, Mode, Version, Violation
from chiaroscuro.validators.mend import mend
from chiaroscuro.validators.suite import violations_of_both_profiles

# No rewording of a version helps with these, so they end the attempt at once.
_FINAL = ("refused", "filtered", "rejected", "failed", "no_room")


class Writer:
    def __init__(self, project: Project) -> None:
        config = project.config
        self._project = project
        self._rules = project.rules
        self._max_repairs = config.max_repairs
        self._generators = {generator.label: generator for generator in config.all_generators()}
        self._styles: dict[tuple[str, Path | None, Contrast], Style] = {}
        # A fault in a prompt file is reported before anything is paid for.
        self.prompt_sets()
        self._judge: BlindJudge | None = None
        if config.judge:
            prompts = project.path(config.files.prompts)
            self._judge = BlindJudge(config.resolved(config.judge), project.taxonomy, prompts)

    @property
    def models(self) -> list[Model]:
        models: list[Model] = list(self._generators.values())
        if self._judge:
            models.append(self._judge.model)
        return models

    def style_of(self, name: str, older_prompts: Path | None = None, contrast: Contrast = "opposite") -> Style:
        if (name, older_prompts, contrast) not in self._styles:
            project = self._project
            generator = self._generators[name]
            files = project.config.files
            folders = project.path(generator.prompts), project.path(files.prompts), older_prompts
            # A guided generator is dealt only opposite scenes, but a pilot gives every generator every slot.
            self._styles[name, older_prompts, contrast] = (
                GuidedStyle(self._rules, project.path(files.examples), *folders)
                if generator.is_guided and contrast == "opposite"
                else FreeStyle(self._rules, contrast, *folders)
            )
        return self._styles[name, older_prompts, contrast]

    def prompt_sets(self, older_prompts: Path | None = None) -> list[PromptSet]:
        contrasts = self._rules.taxonomy.contrasts
        styles = [self.style_of(name, older_prompts, contrast) for name in self._generators for contrast in contrasts]
        return [PromptSet(hash=style.hash, style=style.name, files=style.texts) for style in styles]

    def draft_request(self, attempt: Attempt) -> Request:
        return self._request(attempt, self._style(attempt).draft(attempt), "draft", "")

    def render_request(self, attempt: Attempt, draft: Draft, mode: Mode, earlier: list[Render]) -> Request:
        wording = self._style(attempt).render(attempt, draft, mode, earlier)
        return self._request(attempt, wording, "repair" if earlier else "render", f"{mode}/{len(earlier)}")

    async def write(self, attempt: Attempt, ask: Ask) -> Outcome:
        style = self._style(attempt)
        try:
            draft = style.read_draft(attempt, await ask(self.draft_request(attempt)))
        except BadReply as error:
            return Outcome(prompt_hash=style.hash, reason=f"draft_{error.code}", detail=str(error))
        steps: dict[Mode, list[Render]] = {mode: [] for mode in MODES}
        # Both renders run to their end even if one is stopped, so that no paid reply is dropped.
        renders = (self._settle(attempt, draft, mode, steps[mode], ask) for mode in MODES)
        for result in await asyncio.gather(*renders, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
        await self._tell_apart(attempt, draft, steps, ask)

        faults = [violation for mode in MODES for violation in steps[mode][-1].violations]
        return Outcome(
            prompt_hash=style.hash,
            draft=draft,
            steps=tuple(step for mode in MODES for step in steps[mode]),
            reason=_reason_to_discard(faults),
            detail=" ".join(violation.message for violation in faults),
        )

    async def _tell_apart(self, attempt: Attempt, draft: Draft, steps: dict[Mode, list[Render]], ask: Ask) -> None:
        """If both versions are valid and practically the same, have the non-physical one repaired."""
        physical = steps["physical"][-1]
        non_physical = steps["non_physical"][-1]
        if physical.violations or non_physical.violations or not physical.version or not non_physical.version:
            return
        sameness = tuple(checks.against_other_version(non_physical.version, physical.version))
        steps["non_physical"][-1] = non_physical.model_copy(update={"violations": sameness})
        await self._settle(attempt, draft, "non_physical", steps["non_physical"], ask, differ_from=physical.version)

    async def _settle(
        self,
        attempt: Attempt,
        draft: Draft,
        mode: Mode,
        steps: list[Render],
        ask: Ask,
        differ_from: Version | None = None,
    ) -> None:
        """Add steps until the version is valid or the repairs are used up."""
        style = self._style(attempt)
        while not steps or (len(steps) <= self._max_repairs and _can_be_repaired(steps[-1])):
            request = self.render_request(attempt, draft, mode, steps)
            try:
                reply = await ask(request)
                version, fixes = mend(style.read_version(attempt, draft, mode, steps, reply))
            except BadReply as error:
                unreadable = Violation(validator="reply", code=error.code, message=str(error))
                steps.append(Render(mode=mode, violations=(unreadable,)))
                continue

            violations = list(violations_of_both_profiles(version, self._rules))
            violations += checks.against_slot(version, attempt, draft, self._rules)
            violations += checks.against_post(version, attempt)
            if differ_from:
                violations += checks.against_other_version(version, differ_from)
            violations += style.check(version, len(steps))
            step = Render(mode=mode, version=version, fixes=tuple(fixes), violations=tuple(violations))
            if self._judge and not violations:
                doubts = await self._judge.doubts(version, ask, attempt.id, request.place)
                step = _as_judged(step, tuple(doubts), self._judge.model.action)
            steps.append(step)

    def _style(self, attempt: Attempt) -> Style:
        contrast = self._rules.taxonomy.contrast(attempt.slot.pair) or "opposite"
        return self.style_of(attempt.slot.generator, attempt.older_prompts, contrast)

    def _request(self, attempt: Attempt, wording: Wording, stage: str, place: str) -> Request:
        model = self._generators[attempt.slot.generator]
        messages, schema, temperature, local_tokens = wording
        return Request(model, messages, attempt.id, stage, place, temperature, schema, local_tokens)


def _can_be_repaired(step: Render) -> bool:
    return bool(step.violations) and not any(violation.code in _FINAL for violation in step.violations)


def _as_judged(step: Render, doubts: tuple[Violation, ...], action: str) -> Render:
    if action == "repair":
        return step.model_copy(update={"judge": "filtered", "violations": doubts})
    return step.model_copy(update={"judge": "flagged" if doubts else "agreed", "doubts": doubts})


def _reason_to_discard(faults: list[Violation]) -> str | None:
    for violation in faults:
        if violation.validator == "reply":
            return f"render_{violation.code}"
    return "invalid" if faults else None
