"""Blocks as one HTML page that works offline: no script, and nothing that it must fetch."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from . import pictures
from .errors import InputError
from .markup import Block, printable

FINDINGS, SLICES = "Findings", "Slices"  # the titles of the blocks that come first and last
LONG = 20  # rows, beyond which a table scrolls, below its pictures


def as_page(blocks: Sequence[Block]) -> str:
    heading = _text(blocks[0].title)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
        f'<link rel="icon" href="data:,"><title>{heading}</title></head>\n'
        f'<body style="margin: 0; background: #f5f6f8">{as_fragment(blocks)}</body></html>'
    )


def as_fragment(blocks: Sequence[Block]) -> str:
    """The same within another page, such as a notebook. The first block says what was evaluated, and findings follow it."""
    head, *rest = blocks
    rest.sort(key=lambda block: (block.title != FINDINGS, block.title == SLICES))
    parts = [f"<header><h1>{_text(head.title)}</h1>{_table(head)}{_notes(head)}</header>"]
    if any(block.pictures for block in rest) and not pictures.can_draw():
        parts.append(f'<p class="aside">{_text(pictures.INSTALL)}</p>')
    parts += [_section([block for _, block in group]) for _, group in groupby(_numbered(rest), lambda pair: pair[0])]
    return f'<div class="duckeval"><style>{_style()}</style>{"".join(parts)}</div>'


@cache
def _style() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")


def _text(text: str) -> str:
    return html.escape(printable(text))


def _cell(text: str) -> str:
    """Where a table is too wide, an interval moves below its figure."""
    return re.sub(r"^(\S+) (\[[-\d].*\])$", r"<span class=ends>\1 <span>\2</span></span>", _text(text))


def _numbered(blocks: Sequence[Block]) -> Iterator[tuple[int, Block]]:
    number = 0
    for block in blocks:
        number += not block.follows
        yield number, block


def _section(blocks: Sequence[Block]) -> str:
    results = {id(result): result for block in blocks for result in block.made_by if not result.step.passes_rows}
    checks = "".join(
        f'<details><summary><span class="verdict">✓</span> {_text(result.step.name)}: {result.verdict} <span class="link">SQL</span></summary>'
        f"<pre>{html.escape(result.sql)}</pre></details>"
        for result in results.values()
    )
    kind = ' class="findings"' * (blocks[0].title == FINDINGS)
    parts = "".join(_part(block.whole() if block.whole else block, block) for block in blocks)
    footer = f"<footer>{checks}</footer>" if checks else ""
    heading = f"<h2>{_text(blocks[-1].title)}</h2>" * bool(blocks[-1].title)
    return f'<section{kind}>{heading}<div class="parts">{parts}</div>{footer}</section>'


def _part(shown: Block, block: Block) -> str:
    drawn = "".join(map(_figure, block.pictures)) if pictures.can_draw() else ""
    drawn = f'<div class="figures">{drawn}</div>' * bool(drawn)
    if pictures.can_draw() and block.is_pictured:
        return drawn
    words = _table(shown) + _glossary(shown) + _notes(shown)
    if len(shown.rows) > LONG and not shown.meanings:
        return f'{drawn}<div class="words long"><p class="aside">{len(shown.rows):,} rows</p>{words}</div>'
    return f'<div class="words">{words}</div>' * bool(words) + drawn


def _figure(draw: Callable[[], pictures.Chart]) -> str:
    """Each panel is a picture of its own, so that they wrap on a narrow page."""
    try:
        chart = draw()
    except InputError:  # every figure is undefined, as the table shows
        return ""
    drawings = (pictures.as_svg(panel) for panel in pictures.apart(chart))
    return "".join(f"<figure>{re.sub(r'^<svg ', '<svg role=img ', drawing)}</figure>" for drawing in drawings)


def _table(block: Block) -> str:
    if not block.rows:
        return ""
    kinds = [' class="text"' * block.is_text(place) for place in range(len(block.header))]

    def line(texts: Sequence[str], tag: str, meaning: str = "") -> str:
        below = f"<small>{_text(meaning)}</small>" * bool(meaning)
        cells = (
            f"<th{kind}>{_text(text)}{below * (not place)}</th>" if place < block.labels or tag == "th"
            else f"<td{kind or ' class=null' * (text == 'NULL')}>{_cell(text)}</td>"
            for place, (text, kind) in enumerate(zip(texts, kinds, strict=True))
        )  # fmt: skip
        return f"<tr>{''.join(cells)}</tr>"

    head = f"<thead>{line(block.header, 'th')}</thead>" * any(block.header)
    body = "".join(
        line(row, "td", meaning)
        for row, meaning in zip(block.cells(), block.meanings or [""] * len(block.rows), strict=True)
    )
    return f'<div class="scroll" tabindex="0"><table>{head}<tbody>{body}</tbody></table></div>'


def _glossary(block: Block) -> str:
    """Where metrics are columns, their meanings go below the table."""
    meanings = {
        column.name: column.meaning for result in block.made_by for column in result.step.columns if not column.key
    }
    names = (
        [name.partition(" ")[0] for name in block.header[block.labels :]]
        if not (block.meanings or block.is_pictured)
        else []
    )
    entries = "".join(
        f"<div><dt>{name}</dt> <dd>{_text(meanings[name])}</dd></div>" for name in names if meanings.get(name)
    )
    return f"<dl>{entries}</dl>" * bool(entries)


def _notes(block: Block) -> str:
    tag = "li" if block.bullets else "p"
    notes = "".join(f"<{tag}>{_text(note)}</{tag}>" for note in block.notes)
    return f"<ul>{notes}</ul>" if block.bullets else notes
