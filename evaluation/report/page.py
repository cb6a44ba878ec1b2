"""One HTML page that needs no other file and fetches nothing."""

import base64
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from chiaroscuro.evaluation.report.plots import as_svg
from chiaroscuro.evaluation.report.sections import Section
from chiaroscuro.pipeline.files.writing import write_text


def write_page(path: Path, title: str, verdict: str, sections: Sequence[Section]) -> None:
    source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    images = [_image(section) for section in sections]
    write_text(path, template.render(title=title, verdict=verdict, sections=zip(sections, images, strict=True)))


def _image(section: Section) -> str | None:
    """Return a section's plot as SVG in base64, if it has one."""
    if not section.plot:
        return None
    return base64.b64encode(as_svg(section.plot).encode()).decode()
