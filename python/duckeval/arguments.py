"""A step's arguments: what each kind accepts, and the SQL that a value becomes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from .quoting import identifier, literal, literals

# The kinds that are lists, and the kind of their items.
ITEM_KINDS = {"columns": "column", "labels": "label", "numbers": "number", "rules": "rule", "shares": "share"}
DESCRIPTIONS = {
    "source": "a table or a file",
    "table": "a table or a file",
    "rules": "one or more rules, such as 'recall >= 0.9'",
    "shares": "metrics with their weights, such as roc_auc=2",
    "sql": "a SQL aggregate",
    "name": "a name",
    "flag": "true or false",
    "span": "a number of rows, or a duration such as '7 days'",
    "column": "the name of a column",
    "columns": "names of columns, each once",
    "label": "a label",
    "labels": "one or more labels",
    "number": "a number",
    "numbers": "one or more numbers",
    "integer": "a whole number",
    "step": "the name of a step that it can run",
    "arguments": "the wrapped step's arguments, by name",
}


class Wanted(str):
    """The name of a column to read, which knows what the column holds: a number, a time, a slice, or else a key or a label."""

    holds = "key"

    @classmethod
    def of(cls, name: str, holds: str) -> "Wanted":
        wanted = cls(name)
        wanted.holds = holds
        return wanted

    @classmethod
    def holding(cls, name: str) -> str:
        return name.holds if isinstance(name, cls) else cls.holds


@dataclass(frozen=True)
class Argument:
    name: str
    kind: str
    help: str
    required: bool = False
    default: Any = None
    choices: tuple[str, ...] = ()
    range: tuple[float, float] = (-math.inf, math.inf)
    needs: tuple[str, ...] = ()  # arguments that must be given with it
    excludes: tuple[str, ...] = ()  # arguments that must not be
    unless: tuple[str, ...] = ()  # it is required, unless one of these is given
    reads: tuple[str, ...] = ()  # for a table: the arguments that name its columns, if not all are read
    format: str | None = None  # for a table: a family of files that it may also be, as `files.FORMATS` reads them
    moves_to: str | None = None  # for a column: the table that holds it in place of the source, if that is given
    default_with: str | None = None  # the argument without which there is no default
    holds: str = "key"  # for a column: "number", "time" or "slice", as a text file may spell those in its own way
    positional: bool = False  # Python takes it by position, as it does a required one
    internal: bool = False  # only another step gives it

    @property
    def is_list(self) -> bool:
        return self.kind in ITEM_KINDS

    @property
    def item_kind(self) -> str:
        return ITEM_KINDS.get(self.kind, self.kind)

    @property
    def requirement(self) -> str:
        """What a value must be, in the words of every interface's error."""
        if self.choices:
            return f"{self.name} must be one of: {', '.join(self.choices)}"
        low, high = self.range
        bounds = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}"
        return f"{self.name} must be {DESCRIPTIONS[self.kind]}{bounds if low > -math.inf else ''}"

    def refusal(self, value: Any) -> str:
        """Those who come from scikit-learn give a column's values where its name belongs."""
        if self.item_kind == "column" and hasattr(value, "shape"):
            return f'{self.requirement}, not its values. Make a table of them: {{"y": y, "p": p}} is a source.'
        return f"{self.requirement}. Got {value!r}."

    def clean(self, value: Any) -> Any:
        """The value in its plain Python form. Raises ValueError or TypeError if it has none."""
        if value is None:
            return self.default
        if self.kind == "arguments":
            return dict(value)
        if self.kind == "table":
            return value
        if self.kind == "flag":
            return bool(["false", "true"].index(str(value).lower())) or None
        if not self.is_list:
            return self._clean_item(value)
        if self.kind == "shares" and isinstance(value, Mapping):
            value = [f"{name}={share}" for name, share in value.items()]
        is_one = isinstance(value, str) or not isinstance(value, Iterable)
        items = [self._clean_item(item) for item in ([value] if is_one else value)]
        if self.kind == "columns":
            if len({item.lower() for item in items}) < len(items):
                raise ValueError
            return items or None
        if not items:
            raise ValueError
        return items

    def _clean_item(self, value: Any) -> Any:
        if self.item_kind in ("number", "integer"):
            number = float(value)
            if not self.range[0] <= number <= self.range[1]:
                raise ValueError
            if self.kind == "integer" and not number.is_integer():
                raise ValueError
            return int(number) if self.kind == "integer" else number
        if self.kind == "span" and isinstance(value, timedelta):
            return f"{value.days} days {value.seconds} seconds {value.microseconds} microseconds"
        if self.item_kind in ("label", "span") and value is not None and not isinstance(value, list | tuple | Mapping):
            return str(value)
        if not isinstance(value, str) or not value or (self.choices and value not in self.choices):
            raise ValueError
        return value

    def sql(self, value: Any) -> str:
        """A clean value as a template substitutes it."""
        if value is None:
            return "NULL::DOUBLE" if self.kind == "number" else "NULL"
        match self.kind:
            case "column" | "name":
                return identifier(value)
            case "sql":
                return f"(\n{value}\n)"
            case "integer" | "table" | "flag":
                return str(value)
            case "number":
                return f"'{value!r}'::DOUBLE"
            case "numbers":
                return f"{literals(map(repr, value))}::DOUBLE[]"
            case "columns" | "labels" | "rules" | "shares":
                return literals(value)
        return literal(value)
