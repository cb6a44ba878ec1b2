"""Any record as an HTML table."""

from html import escape
from typing import Any

ITEMS_SHOWN = 30


def as_html(value: Any) -> str:
    if isinstance(value, dict) and value:
        cells = [f"<tr><th>{escape(str(name))}</th><td>{as_html(inner)}</td></tr>" for name, inner in value.items()]
        return f"<table>{''.join(cells)}</table>"
    if isinstance(value, list) and value:
        more = [f"and {len(value) - ITEMS_SHOWN:,} more"] if len(value) > ITEMS_SHOWN else []
        return "<br>".join([*map(as_html, value[:ITEMS_SHOWN]), *more])
    if isinstance(value, float):
        return f"{value:,.2f}"
    return "–" if value in (None, {}, []) else escape(str(value))
