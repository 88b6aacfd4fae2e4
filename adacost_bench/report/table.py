"""A table of text, and how it looks in a terminal, Markdown, LaTeX and HTML."""

import html
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from adacost_bench.formatting.text import one_line, text_width

Row = Sequence[str]

TERMINAL_WIDTH = 100


class Bold(str):
    """A cell that stands out."""


@dataclass(frozen=True)
class Table:
    """All text is plain: each renderer escapes it."""

    title: str
    header: Row
    groups: Sequence[Sequence[Row]]  # Rows, with a rule between one group and the next.
    notes: Sequence[str] = ()
    left: Sequence[int] = (0,)  # The columns of words. The others are numbers, aligned right.
    bold_means: str = ""  # Such as "the least loss of the row".
    label: str = ""  # For LaTeX's \ref, which finds the table as "tab:" and this.

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group]

    def footnotes(self, mark: str = "Bold") -> list[str]:
        explained = self.bold_means and _has_bold(self)
        return [f"{mark} marks {self.bold_means}.", *self.notes] if explained else [*self.notes]


def to_terminal(table: Table, bold: bool = False) -> str:
    """With `bold`, bold cells use ANSI codes. Without, `bold_means` gets them an asterisk."""
    starred = not bold and _has_bold(table) and bool(table.bold_means)

    def shown(cell: str) -> str:
        return one_line(cell) + ("*" if isinstance(cell, Bold) else " ") * starred

    def line(row: Row) -> str:
        cells = []
        for column, cell in enumerate(row):
            text = shown(cell)
            gap = " " * (widths[column] - text_width(text))
            text = f"\x1b[1m{text}\x1b[0m" if bold and isinstance(cell, Bold) else text
            cells.append(text + gap if column in table.left else gap + text)
        return (" " if starred else "  ").join(cells).rstrip()

    widths = _widths(table, shown)
    rule = "-" * (sum(widths) + (1 if starred else 2) * (len(widths) - 1))
    lines = [wrapped(table.title), "", line(table.header), rule]
    for group in table.groups:
        lines += [*map(line, group), rule]
    return "\n".join([*lines, *map(wrapped, table.footnotes("Bold" if bold else "*"))]) + "\n"


def to_markdown(table: Table, level: int = 2) -> str:
    """A heading of the given level, a pipe table and a list of notes."""

    def shown(cell: str) -> str:
        text = escape_markdown(cell)
        return f"**{text}**" if text and isinstance(cell, Bold) else text

    def line(cells: Row) -> str:
        padded = (
            cell.ljust(width) if column in table.left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )
        return f"| {' | '.join(padded)} |"

    widths = [max(width, 3) for width in _widths(table, shown)]
    rule = ["-" * (w - 1) + ("-" if c in table.left else ":") for c, w in enumerate(widths)]
    header, *rows = (line([shown(cell) for cell in row]) for row in [table.header, *table.rows])
    # A note that began with "1." or "-" would open a list of its own.
    notes = [_LIST_MARK.sub(r"\1\\\2", escape_markdown(note)) for note in table.footnotes()]
    blocks = [
        f"{'#' * level} {escape_markdown(table.title)}",
        "\n".join([header, line(rule), *rows]),
        "\n".join(f"- {note}" for note in notes),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def to_latex(table: Table) -> str:
    """A `table` float to `\\input`. One that would overflow the page is scaled down."""

    def shown(column: int, cell: str) -> str:
        text = escape_latex(cell)
        text = text if column in table.left else _MINUS.sub("$-$", text)
        return rf"\textbf{{{text}}}" if isinstance(cell, Bold) else text

    def line(row: Row) -> str:
        return " & ".join(shown(column, cell) for column, cell in enumerate(row)) + r" \\"

    alignment = "".join("l" if c in table.left else "r" for c in range(len(table.header)))
    body = [text for group in table.groups for text in [r"\midrule", *map(line, group)]]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}",
        r"\centering\footnotesize",
        rf"\caption{{{escape_latex(table.title)}}}",
        *([rf"\label{{tab:{_NOT_IN_LABEL.sub('-', table.label)}}}"] if table.label else []),
        rf"\sbox0{{\begin{{tabular}}{{{alignment}}}",
        *[r"\toprule", line(table.header), *body, r"\bottomrule"],
        r"\end{tabular}}",
        r"\ifdim\wd0>\linewidth \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi",
        r"\ifdim\dimexpr\ht0+\dp0>0.8\textheight",
        r"  \sbox0{\resizebox*{!}{0.8\textheight}{\usebox0}}\fi",
        r"\smallskip\usebox0\par\smallskip\raggedright",
        *map(escape_latex, table.footnotes()),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def to_html(table: Table) -> str:
    """A `figure` element, with a box around the table that a narrow screen can scroll."""

    def escape(text: str) -> str:
        return html.escape(one_line(text))

    def line(row: Row, tag: str = "td") -> str:
        cells = []
        for column, cell in enumerate(row):
            text = f"<b>{escape(cell)}</b>" if isinstance(cell, Bold) else escape(cell)
            kind = "" if column in table.left else ' class="number"'
            cells.append(f"<{tag}{kind}>{text}</{tag}>")
        return f"<tr>{''.join(cells)}</tr>"

    lines = [
        f'<figure class="table"><figcaption>{escape(table.title)}</figcaption>',
        '<div class="scroll" tabindex="0"><table>',
        f"<thead>{line(table.header, 'th')}</thead>",
        *(f"<tbody>{''.join(map(line, group))}</tbody>" for group in table.groups),
        "</table></div>",
        *(f'<p class="note">{escape(note)}</p>' for note in table.footnotes()),
        "</figure>",
    ]
    return "\n".join(lines)


def wrapped(text: str) -> str:
    return textwrap.fill(one_line(text), TERMINAL_WIDTH, break_on_hyphens=False)


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def escape_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_LATEX))


def _has_bold(table: Table) -> bool:
    return any(isinstance(cell, Bold) for row in table.rows for cell in row)


def _widths(table: Table, shown: Callable[[str], str]) -> list[int]:
    columns = zip(table.header, *table.rows, strict=True)
    return [max(text_width(shown(cell)) for cell in column) for column in columns]


_MARKDOWN = re.compile(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])")  # a_b needs no escape.
_LIST_MARK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+]))(.)")
_NOT_IN_LABEL = re.compile(r"[^A-Za-z0-9_:]+")
_MINUS = re.compile(r"(?<![\w}])-(?=\d)")
_LATEX = str.maketrans(
    {
        **{c: rf"\{c}" for c in "&%$#_{}"},
        **{c: f"{{{c}}}" for c in "[]*"},  # After \\, these would be read as its options.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "μ": r"$\mu$",
        "α": r"$\alpha$",
        "β": r"$\beta$",
        "×": r"$\times$",
        "−": "$-$",
        "→": r"$\to$",
        "±": r"$\pm$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
    }
)
