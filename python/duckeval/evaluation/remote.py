"""The steps of an evaluation, finished from the one tally that a Spark cluster makes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from .. import catalog, files, spark
from ..catalog import Step
from ..errors import InputError
from ..result import Result
from ..runner import execute
from ..session import Session
from ..sources import check_columns
from ..templates import Table
from .chain import Chain


class RemoteChain(Chain):
    def __init__(
        self, session: Session, frame: Any, request: Step, values: Mapping[str, Any], where: str | None
    ) -> None:
        check_columns(session, request.columns_read(values), frame.columns)
        super().__init__(session, Table("the rows on the cluster"), request, values)
        if self.compares or not self.models or any(values[name] is not None for name in ("fold", "split", "lock")):
            raise InputError(
                "evaluate: with a Spark source, give one score or prediction, and no baseline, fold, split or lock."
            )
        self._frame, self._where = frame, where
        self._tally: Table | None = None
        self.has_rows = False

    @property
    def knows_its_sample(self) -> bool:
        return not self.values["binned"] and (not self.values["weight"] or self.values["weight_kind"] == "count")

    @cached_property
    def kinds(self) -> dict[str, dict[str, Any]]:
        self.table = self.session.register(spark.sample(self._frame, [self.values["actual"], *self.models]))
        return super().kinds

    def prepare(self, role: str, numbers: Sequence[str]) -> None:
        self.values.update({"score": None, "predicted": None, role: self.models[0]})

    def run(self, name: str, only_models: Sequence[str] | None = None, called: str = "", **arguments: Any) -> Result:
        step = catalog.find(name)
        if not step.is_served_by_tally:
            raise InputError(f"evaluate: {name} needs the rows, which stay on the cluster.")
        values = self.bound(step, arguments)
        if self._tally is None:
            maker, made = spark.tally_for(step, self.values, bool(self.values["binned"]))
            cells = spark.tally(self.session, maker, self._frame, made, self._where).to_arrow()
            self._tally = self.table = replace(self.session.register(cells), is_small=len(cells) < files.SMALL_ROWS)
        finisher, finishing = spark.finishing_of(step, values)
        result = self.results[called or name] = execute(self.session, finisher, self._tally, finishing)
        return result

    def keep(self, name: str, rows: Table | None = None, **arguments: Any) -> tuple[Result, Table]:
        result = self.run(name, **arguments)
        return result, self.session.register(result.to_arrow())

    def survey(self, name: str, **arguments: Any) -> list[dict[str, Any]]:
        if name != "score_survey":
            return super().survey(name, **arguments)
        self.table = Table(
            f"(SELECT coalesce(lowest, score) AS score, unnest([true, false]) AS actual, unnest([positives, negatives]) AS n FROM {self._tally})"
        )
        rows = super().survey(name, **arguments, actual="actual", score="score", weight="n", positive=None)
        whole = {name: int(rows[0][name]) for name in ("positives", "negatives") if not self.values["weight"]}
        return [rows[0] | whole | {"positive_name": self.values["positive"] or "positive", "negative_name": None}]
