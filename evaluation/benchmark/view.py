"""A leaderboard as the sections of a report."""

from chiaroscuro.evaluation.benchmark.scoring import Leaderboard, Score
from chiaroscuro.evaluation.report.sections import Bars, Cell, Heatmap, Section, Table, p_value
from chiaroscuro.evaluation.significance import ALPHA, MIN_PAIRS
from chiaroscuro.pipeline.support.console import plural

EMOTIONS_A_TABLE = 5


def verdict(board: Leaderboard) -> str:
    best = board.scores[0]
    text = (
        f"{best.name} has macro-F1 {best.macro_f1:.2f} on {plural(best.labels, 'label')}, where chance is "
        f"{best.chance:.1f}."
    )
    if board.comparisons and (lead := board.comparisons[0]).p is not None:
        kind = "significant" if lead.p < ALPHA else "not significant"
        if lead.too_few:
            return f"{text} It differs from {lead.worse} on too few scenes to test its lead."
        if not lead.difference:
            return f"{text} {lead.worse} has the same."
        text += f" Its lead over {lead.worse} is {kind} ({p_value(lead.p)})."
    return text


def cautions(board: Leaderboard) -> list[str]:
    """All that a reader must know before trusting the figures."""
    found = []
    if board.rows_without_gold:
        found.append(
            f"{board.rows_without_gold:,} of {plural(board.rows, 'row')} have no gold, and use the emotions asked for."
        )
    if board.scenes < MIN_PAIRS:
        found.append(f"Too few scenes for an interval or a test, which need {MIN_PAIRS}.")
    meanings = {
        "missing": "with no prediction, counted as wrong (--split scores one split)",
        "doubled": "predicted more than once, where the first counts",
        "unknown": "not among the gold rows, left out",
        "unparsed": f"with a missing or unknown label, {'left out' if board.skip_unparsed else 'counted as wrong'}",
        "unanswered": "left out as failed (mend the cause in the `error` column, and run `eval` again)",
        "wrong_valence": "with an emotion that was not on offer (are A and B swapped?)",
    }
    for score in board.scores:
        for kind, ids in score.problems:
            if ids:
                listed = ", ".join(ids[:3]) + ", …" * (len(ids) > 3)
                found.append(
                    f"{score.name}: {plural(len(ids), kind.replace('_', ' ') + ' id')}, {meanings[kind]}: {listed}"
                )
    return found


def ranking(board: Leaderboard) -> list[Section]:
    scores = board.scores
    rows: list[list[Cell]] = [
        [s.name, s.macro_f1, s.interval and "{:.1f}–{:.1f}".format(*s.interval), s.accuracy, s.both_right, s.labels]
        for s in scores
    ]
    beside = board.annotators | {f"shortcut: {name}": f1 for name, f1 in board.baselines.items()}
    beside |= {"chance" + " (all emotions)" * score.all_emotions: score.chance for score in scores}
    bars = {score.name: score.macro_f1 for score in scores} | beside
    intervals = {score.name: score.interval for score in scores}
    learnt = "learnt from the train split" if board.baseline_training_rows else "were cross-validated on these rows"
    found = [
        Section(
            title="Scores",
            text="Both people pooled, on 0–100."
            + f" The shortcuts {learnt}." * bool(board.baselines)
            + " Gold came from the annotators' own labels, which flatters them." * bool(board.annotators)
            + " Annotators and shortcuts were told the valence, so theirs is an easier task."
            * any(s.all_emotions for s in scores),
            table=Table(
                header=["System", "Macro-F1", "95% interval", "Accuracy", "Both right", "Labels"],
                rows=[
                    *rows,
                    *([name, f1, None, None, None, board.annotator_labels.get(name)] for name, f1 in beside.items()),
                ],
            ),
            plot=Bars(
                labels=list(bars),
                series={"F1": list(bars.values())},
                axis="macro-F1",
                intervals=[intervals.get(name) or (f1, f1) for name, f1 in bars.items()],
            ),
        )
    ]
    if board.comparisons:
        tests = [
            [c.better, c.worse, c.difference, "too few" if c.p is None or c.too_few else p_value(c.p)]
            for c in board.comparisons
        ]
        text = "Paired permutation tests by scene, with Holm's correction."
        table = Table(header=["System", "Against", "Lead", "Test"], rows=tests)
        found.append(Section(title="Differences", text=text, table=table))
    return found


def by_emotion(board: Leaderboard) -> list[Section]:
    """A few emotions to a table, so that it fits a page."""
    names = list(board.scores[0].emotions)
    return [
        Section(
            title="F1 by emotion" + ", continued" * bool(start),
            table=Table(
                header=["System", *own], rows=[[s.name, *(s.emotions[name].f1 for name in own)] for s in board.scores]
            ),
        )
        for start in range(0, len(names), EMOTIONS_A_TABLE)
        for own in [names[start : start + EMOTIONS_A_TABLE]]
    ]


def breakdown(board: Leaderboard) -> list[Section]:
    return [
        Section(
            title=f"Macro-F1 by {name.replace('_', ' ')}",
            table=Table(
                header=["", "Rows", *(score.name for score in board.scores)],
                rows=[
                    [value, part.rows, *(score.by[name][value].macro_f1 for score in board.scores)]
                    for value, part in parts.items()
                ],
            ),
        )
        for name, parts in board.scores[0].by.items()
    ]


def details(score: Score) -> list[Section]:
    emotions = [[name, own.labels, own.precision, own.recall, own.f1] for name, own in score.emotions.items()]
    names, counts = list(score.confusion), [list(row.values()) for row in score.confusion.values()]
    columns = list(score.confusion[names[0]])
    return [
        Section(
            title=f"{score.name}: by emotion",
            table=Table(header=["Emotion", "Labels", "Precision", "Recall", "F1"], rows=emotions),
        ),
        Section(
            title=f"{score.name}: confusions",
            table=Table(
                header=["Gold", *(name[:4].strip() for name in columns[:-1]), "none"],
                rows=[[name, *row] for name, row in zip(names, counts, strict=True)],
            ),
            plot=Heatmap(rows=names, columns=columns, values=counts, row_axis="gold", column_axis="predicted"),
        ),
    ]


def for_print(board: Leaderboard) -> list[Section]:
    """What goes on a card or into a paper."""
    return [*ranking(board), *by_emotion(board), *(Section(title="", text=caution) for caution in cautions(board))]


def as_markdown(board: Leaderboard, version: str | None, split: str | None) -> str:
    """`publish` reads the first line, to keep one version's scores off another's card."""
    scored = f"Scored on {plural(board.rows, 'row')}" + f" in the {split} split" * bool(split)
    opening = scored + f" of version {version}" * bool(version) + "."
    return "\n\n".join([opening, *(section.as_markdown() for section in for_print(board))]) + "\n"
