"""The blocks that a section is made of, and the page that holds them. All text is escaped here."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Protocol

MOST_ROWS = 100


class Block(Protocol):
    def html(self) -> str: ...


Blocks = Iterator[Block]


@dataclass
class Text:
    text: str

    def html(self) -> str:
        return f"<p>{escape(self.text)}</p>"


@dataclass
class Listing:
    text: str

    def html(self) -> str:
        return f"<pre>{escape(self.text)}</pre>"


@dataclass
class Verdict:
    """A claim, and whether it held in each case that can test it."""

    claim: str
    cases: Sequence[bool]
    criterion: str

    @property
    def answer(self) -> str:
        if not self.cases:
            return "Untested"
        return "Yes" if all(self.cases) else "Partly" if any(self.cases) else "No"

    def html(self) -> str:
        count = f"True in {sum(self.cases)} of {len(self.cases)}. " if self.cases else ""
        return (
            f'<p class="verdict {self.answer.lower()}"><b>{escape(self.claim)} {self.answer}.</b> '
            f"{count}{escape(self.criterion)}</p>"
        )


@dataclass
class Table:
    """Each row maps headings to cells. A column without content is left out."""

    rows: Sequence[Mapping[str, str]]

    def html(self) -> str:
        rows = self.rows[:MOST_ROWS]
        headings = [
            heading
            for heading in dict.fromkeys(h for row in rows for h in row)
            if any(row.get(heading) for row in rows)
        ]
        lines = ["".join(f"<th>{escape(heading)}</th>" for heading in headings)]
        lines += ["".join(f"<td>{escape(row.get(heading, ''))}</td>" for heading in headings) for row in rows]
        body = "".join(f"<tr>{line}</tr>\n" for line in lines)
        rest = Text(f"And {len(self.rows) - MOST_ROWS:,} more rows.").html() if self.rows[MOST_ROWS:] else ""
        return f'<div class="table"><table>\n{body}</table></div>{rest}'


@dataclass
class Details:
    """Blocks under a heading that folds them away."""

    summary: str
    blocks: Sequence[Block]
    is_open: bool = False

    def html(self) -> str:
        body = "\n".join(block.html() for block in self.blocks)
        return f"<details{' open' * self.is_open}><summary>{escape(self.summary)}</summary>\n{body}</details>"


def number(value: float, form: str = ".1f") -> str:
    return "" if math.isnan(value) else format(value, form)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def page(title: str, summary: str, sections: Mapping[str, Sequence[str]]) -> str:
    """`sections` maps each heading to the HTML of its blocks."""
    links = " ".join(f'<a href="#s{i}">{escape(heading)}</a>' for i, heading in enumerate(sections))
    body = "\n".join(
        f'<section id="s{i}"><h2>{escape(heading)}</h2>\n' + "\n".join(blocks) + "</section>"
        for i, (heading, blocks) in enumerate(sections.items())
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{files("unfold_analysis").joinpath("page.css").read_text(encoding="utf-8")}</style></head>
<body><h1>{escape(title)}</h1>
<p>{escape(summary)}</p>
<nav>{links}</nav>
{body}
</body></html>
"""
