"""Sections as LaTeX tables, to be read into a paper with `\\input`. They need no package."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from chiaroscuro.evaluation.report.sections import Section, Table

_ROWS_A_TABLE = 30
# A longer text gets a column that wraps.
_LONGEST_CELL = 24
_SPELT = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "–": "--", "…": r"\dots{}"}
_SPELT |= {char: f"${char}$" for char in "<>|"} | {char: f"\\{char}" for char in "#$%&_{}"}
_SPELT |= {char: f"{{{char}}}" for char in "[*"}
# What LaTeX's default fonts can set. Any other character stops the run, so it is written as its code.
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = {mark: f"\\{command}" for mark, command in zip(_MARKS, "`'^~=u.\"rHvc", strict=True)}
_SETTABLE = re.compile(f"[ -~ßæÆøØœŒłŁ]|[A-Za-z][{_MARKS}]")


def as_latex(sections: Sequence[Section]) -> str:
    return "\n\n".join(part for section in sections for part in _parts(section)) + "\n"


def _parts(section: Section) -> Iterator[str]:
    if not section.table:
        yield f"\\noindent {_escaped(section.text)}"
        return
    rows = [[*map(_escaped, row)] for row in section.table.texts()]
    for start in range(0, len(rows), _ROWS_A_TABLE):
        caption = f"{section.title}, continued." if start else f"{section.title}. {section.text}"
        lines = [
            r"\begin{table}[!htbp]\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            f"\\caption{{{_escaped(caption)}}}",
            f"\\begin{{tabular}}{{{_columns(section.table)}}}\\hline",
            " & ".join(map(_escaped, section.table.header)) + r" \\ \hline",
            *(" & ".join(row) + r" \\" for row in rows[start : start + _ROWS_A_TABLE]),
            r"\hline\end{tabular}\end{table}",
        ]
        # LaTeX holds back only so many floats.
        yield "\n".join(lines) + "\n\\clearpage" * (start > 0 and start % (10 * _ROWS_A_TABLE) == 0)


def _columns(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table.texts(), strict=True)]
    return "".join(
        r"p{.27\linewidth}" if width > _LONGEST_CELL else "l" if table.is_text(index) else "r"
        for index, width in enumerate(widths)
    )


def _escaped(text: str) -> str:
    def one(char: str) -> str:
        parts = unicodedata.normalize("NFD", char)
        if char in _SPELT or not _SETTABLE.fullmatch(parts):
            return _SPELT.get(char, f"(U+{ord(char):04X})")
        return char if len(parts) == 1 else f"{_ACCENTS[parts[1]]}{{{parts[0]}}}"

    return re.sub(r"/|\\_", r"\g<0>\\allowbreak{}", "".join(map(one, " ".join(text.split()))))
