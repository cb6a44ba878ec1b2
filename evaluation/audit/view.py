"""An audit as the sections of a report."""

from collections.abc import Mapping

from chiaroscuro.evaluation.audit.audit import Audit
from chiaroscuro.evaluation.audit.shortcuts import FOLDS, MIN_SCENES
from chiaroscuro.evaluation.report.sections import Bars, Heatmap, Section, Table, p_value
from chiaroscuro.taxonomy.emotions import Taxonomy


def count_bars(counts: Mapping[str, int], axis: str = "scenes") -> Bars | None:
    return Bars(labels=list(counts), series={axis: list(counts.values())}, axis=axis) if any(counts.values()) else None


def findings_table(audit: Audit) -> Table | None:
    rows = [[f.message + (f" ({p_value(f.p)})" if f.p is not None else ""), f.remedy, f.code] for f in audit.findings]
    return Table(header=["Finding", "What to do", "Code"], rows=rows) if rows else None


def groups_section(audits: Mapping[str, Audit], by: str) -> Section:
    rows = [
        [
            name,
            own.scenes,
            next((b.emotion_accuracy for b in own.baselines if b.name == "bag of words"), None),
            ", ".join(dict.fromkeys(finding.code for finding in own.findings)) or "none",
        ]
        for name, own in audits.items()
    ]
    return Section(title=f"By {by}", table=Table(header=[by.title(), "Scenes", "Bag of words", "Findings"], rows=rows))


def baselines_section(audit: Audit, taxonomy: Taxonomy) -> Section:
    if not audit.baselines:
        return Section(title="Shortcut baselines", text=f"Not run: they need {MIN_SCENES} labelled scenes.")
    chance = 200 / len(taxonomy.emotions)
    names = [baseline.name for baseline in audit.baselines]
    return Section(
        title="Shortcut baselines",
        text=f"Simple models that cannot understand a scene: logistic regression, {FOLDS}-fold by scene. "
        f"Chance is 50 for valence and {chance:.0f} for emotion. A figure below chance means no shortcut.",
        table=Table(
            header=["Baseline", "Valence accuracy", "Emotion accuracy", "Emotion macro-F1"],
            rows=[[b.name, b.valence_accuracy, b.emotion_accuracy, b.macro_f1] for b in audit.baselines],
        ),
        plot=Bars(
            labels=names,
            series={"F1": [b.macro_f1 for b in audit.baselines]},
            axis="emotion macro-F1",
            reference=chance,
        ),
    )


def sections(audit: Audit, taxonomy: Taxonomy) -> list[Section]:
    balance, diversity = audit.balance, audit.diversity
    positives, negatives = taxonomy.names("positive"), taxonomy.names("negative")
    pairs = [[balance["pairs"][f"{p}/{n}"] for n in negatives] for p in positives]
    tests = [[t.code, t.message, None if t.p is None else p_value(t.p), "raised" * t.raised] for t in audit.confounds]
    words = [
        [name, ", ".join(audit.telling_words[name])] for name in taxonomy.emotions if audit.telling_words.get(name)
    ]
    groups = [["near-duplicates", ", ".join(group[:8])] for group in audit.near_duplicates[:20]]
    groups += [["across splits", ", ".join(group[:8])] for group in audit.split_leaks[:20]]
    found = [
        Section(title="Findings", text="" if audit.findings else "None.", table=findings_table(audit)),
        Section(title="Confound tests", table=Table(header=["Code", "What was seen", "Test", ""], rows=tests)),
        Section(title="Emotions", text="By gold labels where there are any.", plot=count_bars(balance["emotions"])),
        Section(title="Pairs", plot=Heatmap(rows=positives, columns=negatives, values=pairs)),
        Section(title="Scenario types", plot=count_bars(balance["scenario_types"])),
        Section(title="Modes", plot=count_bars(balance["modes"], "rows")),
        baselines_section(audit, taxonomy),
        Section(
            title="Words most tied to each emotion",
            table=Table(header=["Emotion", "Words"], rows=words) if words else None,
        ),
        Section(
            title="Diversity and sentence frames",
            text=f"Sentences average {diversity.mean_characters:.0f} characters. In {diversity.sampled:,} of them, "
            f"{diversity.distinct_words:.0%} of the words and "
            f"{diversity.distinct_word_pairs:.0%} of the word pairs are distinct.",
            table=Table(header=["Frame", "Rows"], rows=[[f, f"{share:.0%}"] for f, share in diversity.frames.items()]),
            plot=Bars(
                labels=list(diversity.links),
                series={"links": [100 * s for s in diversity.links.values()]},
                axis="% of sentences that hold this link",
            ),
        ),
        Section(
            title="Near-duplicates and leaks between splits",
            text="" if groups else "None.",
            table=Table(header=["Kind", "Scenes"], rows=groups) if groups else None,
        ),
        Section(title="Rows that fail a strict validator", plot=count_bars(audit.violations, "rows")),
    ]
    if work := audit.work:
        stages = {"posts": sum(work.posts.values()), "attempts": work.attempts, "accepted": work.accepted}
        stages |= {f"discarded: {reason}": count for reason, count in work.discarded.items()}
        text = f"{work.valid_at_first_pass:,} of {work.versions:,} versions were valid at the first pass."
        found.append(Section(title="From post to scene", text=text, plot=count_bars(stages, "count")))
        found.append(Section(title="Violations while building", plot=count_bars(work.violations, "violations")))
    return [section for section in found if section.text or section.table or section.plot]
