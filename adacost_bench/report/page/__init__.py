"""A page in one file that needs no network: its frame, and the blocks that fill it.

Every block escapes the text that it is given.
"""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from adacost_bench.report.table import Table, to_html


@dataclass(frozen=True)
class Section:
    """One without blocks is left out."""

    id: str
    title: str
    blocks: Sequence[Markup]
    folded: bool = False  # Only its title shows until it is opened.


def render(title: str, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    filled = [section for section in sections if any(section.blocks)]
    return environment.get_template("frame.html.jinja").render(title=title, sections=filled)


def paragraph(text: str, kind: str = "") -> Markup:
    """Empty for no text. `kind` may be "headline", "warning" or "note"."""
    return Markup('<p class="{}">{}</p>').format(kind, text) if text else Markup()


def warning_box(title: str, texts: Sequence[str]) -> Markup:
    """Empty for no texts."""
    box = Markup('<div class="warning"><b>{}</b>\n{}</div>')
    return box.format(title, _joined(map(paragraph, texts))) if texts else Markup()


def card(title: str, lead: str, blocks: Iterable[Markup]) -> Markup:
    html = Markup('<div class="card"><h3>{}</h3>\n<p><b>{}</b></p>\n{}</div>')
    return html.format(title, lead, _joined(blocks))


def cards(blocks: Iterable[Markup]) -> Markup:
    """Side by side, where the screen is wide enough."""
    return Markup('<div class="cards">\n{}</div>').format(_joined(blocks))


def table(content: Table | None) -> Markup:
    return Markup(to_html(content) if content else "")


def picture(png: Path, caption: str) -> Markup:
    html = Markup(
        '<figure class="picture"><img alt="{0}" src="data:image/png;base64,{1}">\n'
        "<figcaption>{0}</figcaption></figure>"
    )
    return html.format(caption, base64.b64encode(png.read_bytes()).decode())


def links(about: str, files: Iterable[str]) -> Markup:
    """A line that links to some files beside the page. Empty for no files."""
    anchors = [Markup('<a href="{}">{}</a>').format(quote(name), name) for name in files]
    html = Markup('<p class="files"><b>{}</b> {}</p>')
    return html.format(about, Markup(" ").join(anchors)) if anchors else Markup()


def folded_code(title: str, text: str) -> Markup:
    return Markup("<details><summary>{}</summary><pre>{}</pre></details>").format(title, text)


def _joined(blocks: Iterable[Markup]) -> Markup:
    return Markup("\n").join(filter(None, blocks))
