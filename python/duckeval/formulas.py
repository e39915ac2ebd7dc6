"""The macros in `metrics_sql/`: which of them some SQL needs, and that SQL with them written out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from .catalog import SQL_ROOT

DEFINITION = re.compile(r"((?:^--.*\n)+)CREATE OR REPLACE MACRO (\w+)\((.*?)\) AS\s+((?s:.*?));$", re.M)
# What must be stepped over whole: comments, strings, quoted names and Jinja's tags.
OPAQUE = r"--[^\n]*|\{#.*?#\}|\{\{.*?\}\}|\{%.*?%\}|'[^']*'|\"[^\"]*\""
CALL = re.compile(rf"{OPAQUE}|(?<![.\w])(\w+)\(", re.S)
PUNCTUATION = re.compile(rf"{OPAQUE}|([(\[])|([)\]])|(,)", re.S)
WORD = re.compile(rf"{OPAQUE}|(?<![.\w])([a-z_]\w*)\b(?!\()", re.S)


@dataclass(frozen=True)
class Formula:
    topic: str
    name: str
    comment: str
    signature: str
    body: str

    @property
    def summary(self) -> str:
        return " ".join(line.removeprefix("-- ") for line in self.comment.splitlines())

    def definition(self, temporary: bool) -> str:
        create = f"CREATE OR REPLACE {'TEMP ' if temporary else ''}MACRO"
        return f"{self.comment}{create} {self.name}({self.signature}) AS\n    {self.body};"

    def applied_to(self, arguments: list[str]) -> str:
        parameters = [parameter.partition(" := ") for parameter in self.signature.split(", ")]
        values = {name: default for name, _, default in parameters}
        for name, argument in zip(list(values), arguments, strict=False):
            named = re.fullmatch(r"(\w+)\s*:=\s*(.*)", argument, re.S)
            values[named[1] if named else name] = named[2] if named else argument
        return WORD.sub(lambda word: _operand(values[word[1]]) if word[1] in values else word[0], self.body)


@cache
def formulas() -> dict[str, Formula]:
    paths = sorted((SQL_ROOT / "metrics_sql").glob("*.sql"))
    return {
        name: Formula(path.stem, name, comment, signature, body)
        for path in paths
        for comment, name, signature, body in DEFINITION.findall(path.read_text(encoding="utf-8"))
    }


def needed_by(sql: str) -> list[Formula]:
    """The formulas that the SQL calls, each after those that it calls in turn."""
    needed: dict[Formula, None] = {}
    for name in dict.fromkeys(call[1] for call in CALL.finditer(sql)):
        if formula := formulas().get(name):
            needed.update(dict.fromkeys([*needed_by(formula.body), formula]))
    return list(needed)


@lru_cache(2048)  # the steps make many of the same calls
def inlined(sql: str) -> str:
    """The SQL with each formula's body in place of its call.

    Run like this, a step creates nothing in the caller's database, and no macro there can shadow ours.
    """
    pieces, copied, position = [], 0, 0
    while call := CALL.search(sql, position):
        position = call.end()
        if formula := formulas().get(call[1]):
            spans = list(_argument_spans(sql, position))
            body = formula.applied_to([sql[start:end].strip() for start, end in spans])
            pieces += [sql[copied : call.start()], f"({inlined(body)})"]
            copied = position = spans[-1][1] + 1
    return "".join([*pieces, sql[copied:]])


def _argument_spans(sql: str, start: int) -> Iterator[tuple[int, int]]:
    depth = 0
    for mark in PUNCTUATION.finditer(sql, start):
        opens, closes, comma = mark.groups()
        depth += bool(opens) - bool(closes)
        if depth < 0 or (comma and depth == 0):
            yield start, mark.start()
            start = mark.end()
        if depth < 0:
            return


def _operand(sql: str) -> str:
    return sql if re.fullmatch(r"[\w.]+", sql) else f"({sql})"
