"""Sections as LaTeX tables, to be read into a paper with `\\input`. They need no package."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from chiaroscuro.evaluation.report.sections import Section, Table

_ROWS_A_TABLE = 30
# LaTeX holds back only so many floats, so a page is cleared after this many tables.
_TABLES_HELD = 10
# A longer text gets a column that wraps.
_LONGEST_CELL = 24
_SPELT = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "–": "--", "…": r"\dots{}"}
_SPELT |= {char: f"${char}$" for char in "<>|"} | {char: f"\\{char}" for char in "#$%&_{}"}
_SPELT |= {char: f"{{{char}}}" for char in "[*"} | {"κ": r"$\kappa$", "α": r"$\alpha$"}
# What LaTeX's default fonts can set. Any other character stops the run, so it is written as its code.
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = {mark: f"\\{command}" for mark, command in zip(_MARKS, "`'^~=u.\"rHvc", strict=True)}
_SETTABLE = re.compile(f"[ -~ßæÆøØœŒłŁ]|[A-Za-z][{_MARKS}]")


def as_latex(sections: Sequence[Section]) -> str:
    labels = Counter[str]()
    return "\n\n".join(part for section in sections for part in _parts(section, labels)) + "\n"


def _parts(section: Section, labels: Counter[str]) -> Iterator[str]:
    """Yield a section's tables. Each is labelled by the title, and by a number if `labels` has had that before."""
    if not section.table:
        yield f"\\noindent {_escaped(section.text)}"
        return
    rows = section.table.texts()
    for number, start in enumerate(range(0, len(rows), _ROWS_A_TABLE)):
        caption = f"{section.title}, continued." if start else f"{section.title}. {section.text}"
        labels[section.slug] += 1
        label = section.slug if labels[section.slug] == 1 else f"{section.slug}-{labels[section.slug]}"
        lines = [
            r"\begin{table}[!htbp]\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            f"\\caption{{{_escaped(caption)}}}\\label{{tab:{label}}}",
            f"\\begin{{tabular}}{{{_columns(section.table)}}}\\hline",
            " & ".join(map(_escaped, section.table.header)) + r" \\ \hline",
            *(" & ".join(map(_escaped, row)) + r" \\" for row in rows[start : start + _ROWS_A_TABLE]),
            r"\hline\end{tabular}\end{table}",
        ]
        if number > 0 and number % _TABLES_HELD == 0:
            lines.append(r"\clearpage")
        yield "\n".join(lines)


def _columns(table: Table) -> str:
    """Return the column specification of a `tabular`."""
    specification = ""
    for index, cells in enumerate(zip(*table.texts(), strict=True)):
        if max(map(len, cells)) > _LONGEST_CELL:
            specification += r"p{.27\linewidth}"
        elif table.is_text(index):
            specification += "l"
        else:
            specification += "r"
    return specification


def _escaped(text: str) -> str:
    single_spaced = " ".join(text.split())
    escaped = "".join(map(_escaped_character, single_spaced))
    # Paths and model names have no spaces to break at.
    return re.sub(r"/|\\_", r"\g<0>\\allowbreak{}", escaped)


def _escaped_character(char: str) -> str:
    if char in _SPELT:
        return _SPELT[char]
    decomposed = unicodedata.normalize("NFD", char)
    if not _SETTABLE.fullmatch(decomposed):
        return f"(U+{ord(char):04X})"
    if len(decomposed) == 1:
        return char
    return f"{_ACCENTS[decomposed[1]]}{{{decomposed[0]}}}"
