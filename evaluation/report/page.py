"""One HTML page that needs no other file and fetches nothing, its tables alone for a notebook, and its plots alone."""

import base64
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from chiaroscuro.evaluation.report.sections import Section
from chiaroscuro.pipeline.files.writing import atomic, write_text

_TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)


def write_page(path: Path, title: str, verdict: str, sections: Sequence[Section]) -> None:
    with_images = [(section, _images(section)) for section in sections]
    write_text(path, _TEMPLATES.get_template("page.html").render(title=title, verdict=verdict, sections=with_images))


def as_fragment(remarks: Sequence[str], sections: Sequence[Section]) -> str:
    return _TEMPLATES.get_template("fragment.html").render(remarks=remarks, sections=sections)


def write_plots(folder: Path, sections: Sequence[Section]) -> None:
    # Matplotlib is slow to load, so it waits until there is a plot to draw.
    from chiaroscuro.evaluation.report.plots import drawn

    for section in sections:
        if not section.plot:
            continue
        for format in ("svg", "pdf"):
            with atomic(folder / f"{section.slug}.{format}") as partial:
                partial.write_bytes(drawn(section.plot, format))


def _images(section: Section) -> dict[str, str] | None:
    """Return a section's plot as SVG in base64, for a wide screen and for a narrow one."""
    from chiaroscuro.evaluation.report.plots import NARROW, WIDE, drawn

    if not section.plot:
        return None
    widths = {"wide": WIDE, "narrow": NARROW}
    return {name: base64.b64encode(drawn(section.plot, "svg", width)).decode() for name, width in widths.items()}
