"""A leaderboard as the sections of a report."""

from collections import Counter
from collections.abc import Sequence

from chiaroscuro.evaluation.benchmark.scoring import NO_ANSWER, Leaderboard, Score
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
    if not board.comparisons:
        return text
    lead = board.comparisons[0]
    if lead.p is None:
        return text
    if lead.too_few:
        return f"{text} It differs from {lead.worse} on too few scenes to test its lead."
    if not lead.difference:
        return f"{text} {lead.worse} has the same."
    significance = "significant" if lead.p < ALPHA else "not significant"
    return f"{text} Its lead over {lead.worse} is {significance} ({p_value(lead.p)})."


def cautions(board: Leaderboard) -> list[str]:
    """Return all that a reader must know before trusting the figures."""
    notes = []
    if board.rows_without_gold:
        notes.append(
            f"{board.rows_without_gold:,} of {plural(board.rows, 'row')} have no gold, and use the emotions asked for."
        )
    if board.scenes < MIN_PAIRS:
        notes.append(f"Too few scenes for an interval or a test, which need {MIN_PAIRS}.")
    meanings = {
        "missing": "with no prediction, counted as wrong (--split scores one split)",
        "doubled": "predicted more than once, where the first counts",
        "unknown": "not among the gold rows, left out",
        "unparsed": f"with a missing or unknown label, {'left out' if board.skip_unparsed else 'counted as wrong'}",
        "unanswered": "left out as failed (mend the cause in the `error` column, and run `eval` again)",
        "wrong_valence": "with an emotion that was not on offer (are A and B swapped?)",
    }
    for score in board.scores:
        if board.release_version and score.predicted_on not in (None, board.release_version):
            notes.append(
                f"{score.name} answered version {score.predicted_on}, whose sentences are the same. It is scored "
                f"against the labels of {board.release_version}."
            )
        for kind, ids in score.problems:
            if not ids:
                continue
            listed = ", ".join(ids[:3])
            if len(ids) > 3:
                listed += ", …"
            count = plural(len(ids), f"{kind.replace('_', ' ')} id")
            notes.append(f"{score.name}: {count}, {meanings[kind]}: {listed}")
    return notes


def ranking(board: Leaderboard) -> list[Section]:
    if board.comparisons:
        return [_scores_section(board), _differences_section(board)]
    return [_scores_section(board)]


def _scores_section(board: Leaderboard) -> Section:
    references = _references(board)
    rows: list[list[Cell]] = []
    for score in board.scores:
        interval = "{:.1f}–{:.1f}".format(*score.interval) if score.interval else None
        rows.append([score.name, score.macro_f1, interval, score.accuracy, score.both_right, score.labels])
    for name, f1 in references.items():
        rows.append(
            [name, f1, None, None, None, sum(board.annotator_labels.values()) if name == _people(board) else None]
        )
    bars = {score.name: score.macro_f1 for score in board.scores} | references
    intervals = {score.name: score.interval for score in board.scores}
    return Section(
        title="Scores",
        text=_scores_text(board),
        table=Table(header=["System", "Macro-F1", "95% interval", "Accuracy", "Both right", "Labels"], rows=rows),
        plot=Bars(
            labels=list(bars),
            series={"F1": list(bars.values())},
            axis="macro-F1",
            intervals=[intervals.get(name) or (f1, f1) for name, f1 in bars.items()],
        ),
    )


def _references(board: Leaderboard) -> dict[str, float]:
    """Return the macro-F1 of what the systems are set beside: annotators, shortcuts and chance."""
    references = {} if board.people is None else {_people(board): board.people}
    references |= {f"shortcut: {name}": f1 for name, f1 in board.baselines.items()}
    for score in board.scores:
        name = "chance (all emotions)" if score.all_emotions else "chance"
        references[name] = score.chance
    return references


def _people(board: Leaderboard) -> str:
    return f"people ({plural(len(board.annotators), 'annotator')})"


def _scores_text(board: Leaderboard) -> str:
    text = "Both people pooled, on 0–100."
    if board.baselines:
        learnt = "learnt from the train split" if board.baseline_training_rows else "were cross-validated on these rows"
        text += f" The shortcuts {learnt}."
    if board.annotators:
        text += " Gold came from the annotators' own labels, which flatters them."
    if any(score.all_emotions and score.swapped is None for score in board.scores):
        text += " Annotators and shortcuts were told the valence, so theirs is an easier task."
    return text


def _differences_section(board: Leaderboard) -> Section:
    rows: list[list[Cell]] = []
    for lead in board.comparisons:
        test = "too few" if lead.p is None or lead.too_few else p_value(lead.p)
        rows.append([lead.better, lead.worse, lead.difference, test])
    return Section(
        title="Differences",
        text="Paired permutation tests by scene, with Holm's correction.",
        table=Table(header=["System", "Against", "Lead", "Test"], rows=rows),
    )


def by_emotion(board: Leaderboard) -> list[Section]:
    """Tabulate each system's F1 by emotion, with a few emotions to a table so that it fits a page."""
    emotions = list(board.scores[0].emotions)
    sections = []
    for start in range(0, len(emotions), EMOTIONS_A_TABLE):
        columns = emotions[start : start + EMOTIONS_A_TABLE]
        rows: list[list[Cell]] = []
        for score in board.scores:
            rows.append([score.name, *(score.emotions[emotion].f1 for emotion in columns)])
        title = "F1 by emotion, continued" if start else "F1 by emotion"
        sections.append(Section(title=title, table=Table(header=["System", *columns], rows=rows)))
    return sections


def breakdown(board: Leaderboard, only: Sequence[str] = ()) -> list[Section]:
    """Tabulate each system's macro-F1 by mode, by scenario type and by generator."""
    header = ["", "Rows", *(score.name for score in board.scores)]
    sections = []
    for field, groups in board.scores[0].by.items():
        if only and field not in only:
            continue
        rows: list[list[Cell]] = []
        for value, group in groups.items():
            rows.append([value, group.rows, *(score.by[field][value].macro_f1 for score in board.scores)])
        sections.append(Section(title=f"Macro-F1 by {field.replace('_', ' ')}", table=Table(header=header, rows=rows)))
    return sections


def mix_ups(board: Leaderboard) -> list[Section]:
    if board.scores[0].swapped is None:
        return []
    rows: list[list[Cell]] = [[score.name, score.swapped, score.false_emotion] for score in board.scores]
    text = (
        "Swapped: the percentage of scenes in which each person was given the other's label. False emotion: the "
        "percentage of neutral people who were given an emotion."
    )
    return [
        Section(
            title="Who feels what", text=text, table=Table(header=["System", "Swapped", "False emotion"], rows=rows)
        )
    ]


def details(score: Score) -> list[Section]:
    rows = [
        [name, emotion.labels, emotion.precision, emotion.recall, emotion.f1]
        for name, emotion in score.emotions.items()
    ]
    emotions = list(score.confusion)
    counts = [list(by_prediction.values()) for by_prediction in score.confusion.values()]
    return [
        Section(
            title=f"{score.name}: by emotion",
            table=Table(header=["Emotion", "Labels", "Precision", "Recall", "F1"], rows=rows),
        ),
        Section(
            title=f"{score.name}: confusions",
            table=Table(
                header=["Gold", "Right", "Taken for"],
                rows=[[name, score.confusion[name][name], _mistakes(score, name)] for name in emotions],
            ),
            plot=Heatmap(
                rows=emotions, columns=[*emotions, NO_ANSWER], values=counts, row_axis="gold", column_axis="predicted"
            ),
        ),
    ]


def all_details(board: Leaderboard) -> list[Section]:
    return [section for score in board.scores for section in details(score)]


def _mistakes(score: Score, gold: str) -> str | None:
    wrong = Counter({name: count for name, count in score.confusion[gold].items() if count and name != gold})
    return ", ".join(f"{name} {count:,}" for name, count in wrong.most_common()) or None


def summary(board: Leaderboard) -> list[Section]:
    """Return the sections on all systems together. A single system's F1 by emotion is among its details."""
    return [*ranking(board), *(by_emotion(board) if len(board.scores) > 1 else ()), *breakdown(board), *mix_ups(board)]


def for_print(board: Leaderboard) -> list[Section]:
    """Return the sections that go on a card or into a paper."""
    notes = [Section(title="", text=caution) for caution in cautions(board)]
    return [*ranking(board), *by_emotion(board), *breakdown(board, ["mode", "contrast"]), *mix_ups(board), *notes]


def as_markdown(board: Leaderboard, split: str | None, only: str | None) -> str:
    # `publish` reads this first line, to keep one version's scores off another's card.
    opening = f"Scored on {plural(board.rows, 'row')}"
    if split:
        opening += f" in the {split} split"
    if only:
        opening += ", a chosen part,"
    if board.release_version:
        opening += f" of version {board.release_version}"
    return "\n\n".join([f"{opening}.", *(section.as_markdown() for section in for_print(board))]) + "\n"
