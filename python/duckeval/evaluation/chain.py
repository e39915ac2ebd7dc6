"""The steps of one evaluation, run on rows that are parsed once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from .. import catalog
from ..catalog import STEP_FOLDER, Step
from ..errors import InputError
from ..formulas import inlined
from ..markup import Block
from ..quoting import identifier, literal, literals
from ..result import Result
from ..runner import execute
from ..session import Session
from ..templates import Table, subquery

BASELINE = "duckeval_baseline"  # a copy of the baseline's column, beside each model's rows


class Chain:
    """Gives each step the evaluation's arguments that it takes, and keeps its result by name."""

    def __init__(self, session: Session, table: Table, request: Step, values: Mapping[str, Any]) -> None:
        self.session = session
        self.values = dict(values)
        self.models: list[str] = list(values["score"] or values["predicted"] or values["cluster"] or ())
        self.baseline: str | None = values["baseline"]
        self.challengers = [name for name in self.models if name.lower() != (self.baseline or "").lower()]
        if self.models and not self.challengers:
            raise InputError(f'evaluate: "{self.baseline}" is the only model, and cannot be its own baseline.')
        if self.baseline and self.challengers == self.models:
            self.models.append(self.baseline)
        self.validation: Table | None = None
        self.has_rows = True  # and not only a tally of them
        self.draws = True  # whether to run the steps that only pictures need
        if self.baseline and not self.knows_its_sample:
            raise InputError("evaluate: with weight, a baseline needs weight_kind: count or importance.")
        others = request.columns_read({**values, **dict.fromkeys(("score", "predicted", "cluster", "baseline"))})
        if self.compares and (both := {name.lower() for name in others} & {name.lower() for name in self.models}):
            raise InputError(f'evaluate: column "{min(both)}" has another role, and cannot also be a model to compare.')
        self.results: dict[str, Result] = {}
        self.leading_sections: list[Block] = []
        self.leading_findings: list[str] = []
        self._columns = list({name.lower(): name for name in request.columns_read(values)}.values())
        self._is_parsed = table.costly
        self.table = (
            session.load(table, _select(self._columns) if not request.finds_columns else "*") if table.costly else table
        )

    @property
    def compares(self) -> bool:
        return len(self.models) > 1

    @property
    def knows_its_sample(self) -> bool:
        """Whether intervals and tests can be had. With weights, that takes their kind."""
        return not self.values["weight"] or bool(self.values["weight_kind"])

    @cached_property
    def kinds(self) -> dict[str, dict[str, Any]]:
        """What the truth and each model's column hold, by name in lower case."""
        names = {name.lower() for name in [self.values["actual"], *self.models] if name}
        return {row["name"]: row for row in self.survey("column_survey", surveyed=sorted(names))}

    def prepare(self, role: str, numbers: Sequence[str]) -> None:
        """Put the models' values in one column, to serve as `role`. Text that is all numbers is cast just once."""
        self.values.update({"score": None, "predicted": None, role: self.models[0]})
        self.table = self._prepared(self.table, numbers)
        self.validation = self.validation and self._prepared(self.validation, numbers)
        if self.compares:
            self.values.update({role: "value", "by": [*(self.values["by"] or ()), "model"]})
            self.values["baseline"] = self.baseline and BASELINE

    def _prepared(self, table: Table, numbers: Sequence[str]) -> Table:
        if self._is_parsed and not table.is_small:
            clean = {name.lower() for name in numbers if self._is_all_numbers(name)}
            clean -= {name.lower() for name in self.values["by"] or ()}
            casts = (f"CAST(src.{identifier(name)} AS DOUBLE) AS {identifier(name)}" for name in clean)
            if clean and "FLOAT" not in self.session.columns(table).values():
                table = self.session.load(table, f"* REPLACE ({', '.join(casts)})")
        if not self.compares:
            return table
        stack = catalog.find("stack_models")
        copy = f", src.{identifier(self.baseline)} AS {BASELINE}" if self.baseline else ""
        narrow = Table(f"(SELECT {_select(self._columns)}{copy} FROM {table} AS src)")
        return self._stored(stack, narrow, stack.bind({"models": self.models}))

    def run(self, name: str, only_models: Sequence[str] | None = None, called: str = "", **arguments: Any) -> Result:
        step, table = catalog.find(name), self.table
        if only_models and self.compares:
            condition = f"model IN ({', '.join(map(literal, only_models))})"
            table = Table(f"(FROM {table} WHERE {condition})", is_small=table.is_small)
        result = self.results[called or name] = execute(self.session, step, table, self.bound(step, arguments))
        return result

    def keep(self, name: str, rows: Table | None = None, **arguments: Any) -> tuple[Result, Table]:
        """Run a step, and leave its result in a table for SQL to read."""
        step, rows = catalog.find(name), rows or self.table
        values = self.bound(step, arguments)
        stored = self._stored(step, rows, values)
        self.results[name] = Result(step, rows, values, self.session.fetch(f"FROM {stored}", stored.is_small))
        return self.results[name], stored

    def rows_of(self, name: str, **arguments: Any) -> Table:
        """A step's rows as a source, which is not kept."""
        step = catalog.find(name)
        return subquery(step, self.table, self.bound(step, arguments))

    def pool(self, name: str) -> Result | None:
        if not self.values["fold"]:
            return None
        return self.run("pool_folds", step=name, args=self._taken_by(catalog.find(name)))

    def survey(self, name: str, **arguments: Any) -> list[dict[str, Any]]:
        step = catalog.load(STEP_FOLDER / "_evaluate" / f"{name}.sql")
        return list(execute(self.session, step, self.table, self.bound(step, arguments)))

    def label_keys(self, labels: Sequence[str]) -> list[str]:
        """Labels as the steps compare them."""
        key = f"cased_label(label_key(label), {literal(self.values['label_case'])})"
        return list(self.session.value(inlined(f"SELECT list_transform({literals(labels)}, lambda label: {key})")))

    def bound(self, step: Step, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return step.bind({**self._taken_by(step), **arguments})

    def _taken_by(self, step: Step) -> dict[str, Any]:
        return {name: value for name, value in self.values.items() if name in step.arguments}

    def _stored(self, step: Step, source: Table, values: Mapping[str, Any]) -> Table:
        return self.session.load(replace(subquery(step, source, values), is_small=self.table.is_small))

    def _is_all_numbers(self, name: str) -> bool:
        kind = self.kinds.get(name.lower())
        return bool(kind and kind["numbers"] == kind["present"])


def _select(names: Sequence[str]) -> str:
    return ", ".join(f"src.{identifier(name)}" for name in names)
