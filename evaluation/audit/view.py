"""An audit as the sections of a report."""

from collections.abc import Mapping, Sequence

from chiaroscuro.evaluation.audit.audit import Audit
from chiaroscuro.evaluation.audit.findings import beside_people
from chiaroscuro.evaluation.audit.repetition import Diversity
from chiaroscuro.evaluation.audit.shortcuts import BAG_OF_WORDS, Baseline
from chiaroscuro.evaluation.audit.words import MIN_SCENES
from chiaroscuro.evaluation.report.sections import Bars, Cell, Heatmap, Section, Table, p_value
from chiaroscuro.pipeline.operations.status import Yield
from chiaroscuro.taxonomy.emotions import Taxonomy


def count_bars(counts: Mapping[str, int], axis: str = "scenes") -> Bars | None:
    if not any(counts.values()):
        return None
    return Bars(labels=list(counts), series={axis: list(counts.values())}, axis=axis)


def findings_table(audit: Audit) -> Table | None:
    if not audit.findings:
        return None
    rows = []
    for finding in audit.findings:
        message = finding.message
        if finding.p is not None:
            message += f" ({p_value(finding.p)})"
        rows.append([message, finding.remedy, finding.code])
    return Table(header=["Finding", "What to do", "Code"], rows=rows)


def groups_section(audits: Mapping[str, Audit], by: str) -> Section:
    rows: list[list[Cell]] = []
    for name, audit in audits.items():
        accuracies = {baseline.name: baseline.emotion_accuracy for baseline in audit.baselines}
        codes = dict.fromkeys(finding.code for finding in audit.findings)
        rows.append([name, audit.scenes, accuracies.get(BAG_OF_WORDS), ", ".join(codes) or "none"])
    return Section(title=f"By {by}", table=Table(header=[by.title(), "Scenes", "Bag of words", "Findings"], rows=rows))


def part_section(title: str, audit: Audit) -> Section:
    return Section(title=title, text=audit.verdict, table=findings_table(audit))


def baselines_section(audit: Audit, taxonomy: Taxonomy) -> Section:
    if not audit.baselines:
        return Section(title="Shortcut baselines", text=f"Not run: they need {MIN_SCENES} labelled scenes.")
    chance = 200 / sum(1 for name in taxonomy.emotions if taxonomy.valence(name))
    remarks = [beside_people(baseline) for baseline in audit.baselines]
    if taxonomy.is_mixed:
        remarks.append("All that is about the opposite scenes. Those for all contrasts choose among every label.")
    return Section(
        title="Shortcut baselines",
        text="Simple models that cannot understand a scene: logistic regression, cross-validated by scene. "
        f"Chance is 50 for valence and {chance:.0f} for emotion. A figure below chance means no shortcut. "
        "Position is a person's place in the row and in the sentence, with the scene's mode. "
        f"{' '.join(filter(None, remarks))}".strip(),
        table=Table(
            header=["Baseline", "Valence accuracy", "Emotion accuracy", "Emotion macro-F1"],
            rows=[
                [baseline.name, baseline.valence_accuracy, baseline.emotion_accuracy, baseline.macro_f1]
                for baseline in audit.baselines
            ],
        ),
        plot=_baselines_plot(audit.baselines),
    )


def _baselines_plot(baselines: Sequence[Baseline]) -> Bars:
    """Plot the very figures that a finding gives, each beside what guessing gets."""
    bars = {}
    for baseline in baselines:
        if baseline.valence_accuracy is not None:
            bars[f"{baseline.name}: who is positive"] = (baseline.valence_accuracy, 50.0)
        bars[f"{baseline.name}: which emotion"] = (baseline.emotion_accuracy, baseline.commonest)
    accuracies, by_guessing = zip(*bars.values(), strict=True)
    return Bars(labels=list(bars), series={"baseline": accuracies, "guessing": by_guessing}, axis="% right")


def statistics(audit: Audit) -> list[Section]:
    """Return the set's size and counts as tables, for a paper."""
    size: list[list[Cell]] = [["Scenes", audit.scenes], ["Sentences", audit.rows]]
    size.append(["Characters in a sentence, on average", round(audit.diversity.mean_characters)])
    sections = [Section(title="Size", table=Table(header=["", "Count"], rows=size))]
    for name in ("emotions", "contrasts", "scenario_types", "modes"):
        if any(audit.balance[name].values()):
            counted = "Sentences" if name == "modes" else "Scenes"
            table = Table(header=["", counted], rows=list(audit.balance[name].items()))
            sections.append(Section(title=name.replace("_", " ").capitalize(), table=table))
    return sections


def sections(audit: Audit, taxonomy: Taxonomy) -> list[Section]:
    """Return the whole report, without the sections that have nothing to show."""
    balance = audit.balance
    report = [
        Section(title="Findings", text="" if audit.findings else "None.", table=findings_table(audit)),
        _confounds_section(audit),
        Section(title="Emotions", text="By gold labels where there are any.", plot=count_bars(balance["emotions"])),
        _pairs_section(balance["pairs"], taxonomy),
        Section(title="Scenario types", plot=count_bars(balance["scenario_types"])),
        Section(title="Contrasts", plot=count_bars(balance["contrasts"]) if taxonomy.is_mixed else None),
        Section(title="Modes", plot=count_bars(balance["modes"], "rows")),
        baselines_section(audit, taxonomy),
        given_away_section(audit),
        _words_section(audit.telling_words, taxonomy),
        _diversity_section(audit.diversity),
        _duplicates_section(audit),
        Section(title="Rows that fail a strict validator", plot=count_bars(audit.violations, "rows")),
    ]
    if audit.work:
        report += _work_sections(audit.work)
    return [section for section in report if section.text or section.table or section.plot]


def given_away_section(audit: Audit) -> Section:
    table = Table(header=["Scene", "Sentence"], rows=list(audit.given_away.items())) if audit.given_away else None
    return Section(title="Scenes that words give away most", table=table)


def _confounds_section(audit: Audit) -> Section:
    rows = []
    for test in audit.confounds:
        result = None if test.p is None else p_value(test.p)
        rows.append([test.code, test.message, result, "raised" if test.raised else ""])
    return Section(title="Confound tests", table=Table(header=["Code", "What was seen", "Test", ""], rows=rows))


def _pairs_section(counts: Mapping[str, int], taxonomy: Taxonomy) -> Section:
    positives = taxonomy.names("positive")
    negatives = taxonomy.names("negative")
    values = []
    for positive in positives:
        values.append([counts.get(f"{positive}/{negative}", 0) for negative in negatives])
    return Section(title="Pairs", plot=Heatmap(rows=positives, columns=negatives, values=values))


def _words_section(words: Mapping[str, list[str]], taxonomy: Taxonomy) -> Section:
    rows = [[emotion, ", ".join(words[emotion])] for emotion in taxonomy.emotions if words.get(emotion)]
    table = Table(header=["Emotion", "Words"], rows=rows) if rows else None
    return Section(title="Words most tied to each emotion", table=table)


def _diversity_section(diversity: Diversity) -> Section:
    frames = [[frame, f"{share:.0%}"] for frame, share in diversity.frames.items()]
    return Section(
        title="Diversity and sentence frames",
        text=f"Sentences average {diversity.mean_characters:.0f} characters. In {diversity.sampled:,} of them, "
        f"{diversity.distinct_words:.0%} of the words and "
        f"{diversity.distinct_word_pairs:.0%} of the word pairs are distinct.",
        table=Table(header=["Frame", "Rows"], rows=frames),
        plot=Bars(
            labels=list(diversity.links),
            series={"links": [100 * share for share in diversity.links.values()]},
            axis="% of sentences that hold this link",
        ),
    )


def _duplicates_section(audit: Audit) -> Section:
    title = "Near-duplicates and leaks between splits"
    rows = [["near-duplicates", ", ".join(group[:8])] for group in audit.near_duplicates[:20]]
    rows += [["across splits", ", ".join(group[:8])] for group in audit.split_leaks[:20]]
    if not rows:
        return Section(title=title, text="None.")
    return Section(title=title, table=Table(header=["Kind", "Scenes"], rows=rows))


def _work_sections(work: Yield) -> list[Section]:
    stages = {"posts": sum(work.posts.values()), "attempts": work.attempts, "accepted": work.accepted}
    stages |= {f"discarded: {reason}": count for reason, count in work.discarded.items()}
    text = f"{work.valid_at_first_pass:,} of {work.versions:,} versions were valid at the first pass."
    return [
        Section(title="From post to scene", text=text, plot=count_bars(stages, "count")),
        Section(title="Violations while building", plot=count_bars(work.violations, "violations")),
    ]
