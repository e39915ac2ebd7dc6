"""Headings, sentences and grids as terminal text, Markdown or HTML. Users' text stays text in each."""

import html
import re
import shutil
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .result import Result


@dataclass(frozen=True)
class Block:
    """A title, then a grid, then sentences. Any of them may be empty."""

    title: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ()
    labels: int = 1  # how many leading columns name the row
    meanings: Sequence[str] = ()  # of each row, shown where there is room
    notes: Sequence[str] = field(default=())
    bullets: bool = False
    # For a page:
    made_by: Sequence["Result"] = ()  # whose verdicts and SQL it shows
    pictures: Sequence[Callable[[], Any]] = ()
    is_pictured: bool = False  # the pictures say all that the grid does
    follows: bool = False  # it shares the section of the block before it
    whole: "Callable[[], Block] | None" = None  # the block with the rows that were left out, where a page can scroll

    def titled(self, title: str) -> "Block":
        return replace(self, title=": ".join(filter(None, [title, self.title])))

    def drawn(self, *pictures: Callable[[], Any]) -> "Block":
        return replace(self, pictures=[*self.pictures, *pictures])

    def is_text(self, place: int) -> bool:
        """Whether a column names its rows or holds words, and so is set flush left."""
        values = [row[place] for row in self.rows if row[place] is not None]
        return place < self.labels or (bool(values) and all(isinstance(value, str) for value in values))

    def cells(self) -> list[list[str]]:
        return [[cell(value) for value in row] for row in self.rows]


def cell(value: Any) -> str:
    """A value for reading: three decimals, or three significant digits if that shows more."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        if value == 0 or 0.1 <= abs(value) < 1000:
            # Rounding must not make a figure look perfect.
            return f"{value:.6f}" if 0.9995 <= value < 1 - 1e-12 else f"{value + 0:.3f}"
        return f"{value:,.1f}" if 1000 <= abs(value) < 1e12 else f"{value:#.3g}"
    return printable(str(value))


def name_of(value: Any) -> str:
    """A value that names a row or a slice, in full."""
    return "NULL" if value is None else cell(value) if isinstance(value, bool) else str(value)


def printable(text: str) -> str:
    """Control characters spelt out, so that a label cannot drive a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


def as_text(blocks: Sequence[Block], styled: bool = False) -> str:
    width = max(shutil.get_terminal_size((110, 24)).columns, 40)
    return "\n\n".join("\n".join(_text_lines(block, width, styled)) for block in blocks)


def _text_lines(block: Block, width: int, styled: bool) -> Iterator[str]:
    def style(text: str, code: int) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if styled and text else text

    indent = "  " if block.title else ""
    if block.title:
        yield style(printable(block.title), 1)
    has_header = any(block.header)
    table = [[printable(name) for name in block.header]] * has_header + block.cells()
    sizes = [max(map(_width, column)) for column in zip(*table, strict=True)]
    left = [block.is_text(place) for place in range(len(sizes))]
    for number, places in enumerate(_column_groups(sizes, block.labels, width - len(indent))):
        if number:
            yield ""
        lines = [indent + "  ".join(_padded(row[i], sizes[i], left[i]) for i in places) for row in table]
        if block.meanings and _width(lines[0]) + 3 + max(map(len, block.meanings)) <= width:
            meanings = [""] * has_header + list(block.meanings)
            lines = [f"{line}   {style(meaning, 2)}" for line, meaning in zip(lines, meanings, strict=True)]
        yield from (line.rstrip() for line in lines)
    for note in block.notes:
        first = indent + "- " * block.bullets
        yield textwrap.fill(printable(note), width, initial_indent=first, subsequent_indent=" " * len(first))


def _column_groups(sizes: Sequence[int], labels: int, width: int) -> Iterator[list[int]]:
    """Columns in groups that each fit the width. Every group repeats the ones that name the row."""
    group = list(range(min(labels, len(sizes))))
    for place in range(labels, len(sizes)):
        if len(group) > labels and sum(sizes[i] + 2 for i in [*group, place]) - 2 > width:
            yield group
            group = group[:labels]
        group = [*group, place]
    if group:
        yield group


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, size: int, left: bool) -> str:
    padding = " " * (size - _width(text))
    return text + padding if left else padding + text


def as_markdown(blocks: Sequence[Block]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))

    def line(texts: Sequence[str]) -> str:
        return "| " + " | ".join(map(escaped, texts)) + " |"

    parts = []
    for block in blocks:
        if block.title:
            parts.append(f"### {escaped(block.title)}")
        if block.rows:
            rule = line(["---" if block.is_text(place) else "---:" for place in range(len(block.header))])
            parts.append("\n".join([line(block.header), rule, *map(line, block.cells())]))
        if block.notes:
            notes = ("- " * block.bullets + escaped(note) for note in block.notes)
            parts.append(("\n" if block.bullets else "\n\n").join(notes))
    return "\n\n".join(parts)


def as_html(blocks: Sequence[Block]) -> str:
    """Plain tables, which a notebook styles. `page` makes the whole report."""

    def tags(tag: str, texts: Sequence[str]) -> str:
        return "".join(f"<{tag}>{html.escape(printable(text))}</{tag}>" for text in texts)

    parts = []
    for block in blocks:
        parts.append(tags("h4", [block.title] if block.title else []))
        if block.rows:
            body = "".join(
                f"<tr>{tags('th', row[: block.labels])}{tags('td', row[block.labels :])}</tr>" for row in block.cells()
            )
            parts.append(f"<table><thead><tr>{tags('th', block.header)}</tr></thead><tbody>{body}</tbody></table>")
        parts.append(f"<ul>{tags('li', block.notes)}</ul>" if block.bullets else tags("p", block.notes))
    return "".join(parts)
