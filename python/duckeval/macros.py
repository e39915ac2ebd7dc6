"""Steps compiled to table macros.

A macro builds the template's own SQL text and runs it through `query(...)`, so it has the plan and the speed of the
plain statement. A substitution becomes `concat`, an `if` becomes `CASE`, and `each` becomes `list_transform`.
"""

import math
import string
from collections.abc import Iterator, Sequence
from typing import Any

from jinja2 import nodes

from . import files, formulas
from .arguments import Argument
from .catalog import NAME_CLASH, Step, all_steps, summary_steps
from .errors import InputError
from .quoting import identifier, literal, literals
from .templates import ENVIRONMENT, constants, whole_template

# Macros over a macro's own arguments: a signature, what it gives, and its body.
HELPERS = (
    ("duckeval_name(text)", "A name, quoted.", """'"' || replace(text::VARCHAR, '"', '""') || '"'"""),
    (
        "duckeval_text(text)",
        "A string, quoted.",
        "coalesce('''' || replace(text::VARCHAR, '''', '''''') || '''', 'NULL')",
    ),
    (
        "duckeval_list(given)",
        "One value or a list of them, as a list of texts; NULL if there are none.",
        "nullif(CASE WHEN given IS NULL THEN NULL WHEN ends_with(typeof(given), ']') "
        "THEN to_json(given) ->> '$[*]' ELSE [to_json(given) ->> '$'] END, [])",
    ),
    (
        "duckeval_texts(given)",
        "A list of strings, quoted.",
        "coalesce('[' || list_aggregate(list_transform(duckeval_list(given), lambda item: duckeval_text(item)), "
        "'string_agg', ', ') || ']', 'NULL')",
    ),
    (
        "duckeval_arguments(given)",
        "A JSON object as the named arguments of a call.",
        "list_aggregate(list_transform(map_entries(given::MAP(VARCHAR, JSON)), lambda item: concat("
        "', ', duckeval_name(item['key']), ' := ', CASE WHEN json_type(item['value']) = 'ARRAY' "
        "THEN duckeval_texts(item['value'] ->> '$[*]') ELSE duckeval_text(item['value'] ->> '$') END)), 'string_agg', '')",
    ),
)


def definitions(temporary: bool) -> dict[str, tuple[str, str]]:
    """Each macro's summary and CREATE statement, by name, in an order in which they can be created."""
    every_call = " ".join(f"{name}(" for name in formulas.formulas())
    macros = {one.name: (one.summary, one.definition(temporary)) for one in formulas.needed_by(every_call)}
    create = f"CREATE OR REPLACE {'TEMP ' if temporary else ''}MACRO"
    for signature, summary, body in (*HELPERS, _read_predictions(), _metric_catalog(), *map(_step_macro, all_steps())):
        macros[signature.partition("(")[0]] = (summary, f"-- {summary}\n{create} {signature} AS {body};")
    return macros


def library(temporary: bool = True) -> str:
    """Every formula and every step, as one script."""
    return "\n\n".join(statement for _, statement in definitions(temporary).values()) + "\n"


def _read_predictions() -> tuple[str, str, str]:
    with_points = r"regexp_replace(COLUMNS(*), '^( *[-+]?\d*),(\d+([eE][-+]?\d+)? *)$', '\1.\2')"
    body = f"""TABLE FROM query(concat(
    'SELECT ', CASE "decimal" WHEN '.' THEN '*' WHEN ',' THEN {literal(with_points)}
        ELSE error('input: read_predictions: decimal must be a point or a comma.') END,
    ' FROM read_csv(', duckeval_text(path), {literal(f", {files.CSV_OPTIONS}")}, ', skip = ', skip::BIGINT,
    ', encoding = ', duckeval_text(encoding), if(delim IS NULL, '', ', delim = ' || duckeval_text(delim)), ')'
))"""
    signature = """read_predictions(path, delim := NULL, skip := 0, "decimal" := '.', encoding := 'utf-8')"""
    return signature, "A text file that needs options, with every column as text for a step to cast.", body


def _metric_catalog() -> tuple[str, str, str]:
    rows = ",\n    ".join(
        f"({literal(step.name)}, {literal(column.name)}, {literal(column.meaning)}, "
        + ", ".join(f"'{end}'::DOUBLE" for end in column.range or (-math.inf, math.inf))
        + f", {literal(column.better) if column.better else 'NULL'})"
        for step in all_steps()
        for column in step.columns
        if not column.key
    )
    body = f"TABLE FROM (VALUES\n    {rows}\n) AS t(step, metric, meaning, lowest, highest, better)"
    return "metric_catalog()", "Every metric, with its meaning, its range and which way is better.", body


def _step_macro(step: Step) -> tuple[str, str, str]:
    parameters = ", ".join(name if name == "source" else f"{identifier(name)} := NULL" for name in step.arguments)
    refusals = "".join(
        f"\n    WHEN {condition} THEN error(concat({literal(f'input: {step.name}: ')}, {message}))"
        for condition, message in _refusals(step)
    )
    text = _Compiler(step).block(ENVIRONMENT.parse(whole_template(step.template)).body)
    return f"{step.name}({parameters})", step.summary, f"TABLE FROM query(CASE{refusals}\n    ELSE {text}\nEND)"


def _refusals(step: Step) -> Iterator[tuple[str, str]]:
    """The checks of `Step.bind`, made while the macro is bound: a condition, and the message if it holds."""
    for argument in step.arguments.values():
        name = identifier(argument.name)
        if argument.required:
            yield f"{name} IS NULL", literal(f"{argument.requirement}. None was given.")
        if valid := _validity(argument):
            message = f"{literal(argument.requirement + '. Got ')}, {name}::VARCHAR, '.'"
            yield f"{name} IS NOT NULL AND ({valid}) IS NOT TRUE", message
    if "by" in step.arguments:
        clash = f'list_filter(duckeval_list("by"), lambda item: lower(item) IN {literals(step.reserved_names)})[1]'
        yield f"{clash} IS NOT NULL", f"format({literal(NAME_CLASH)}, {clash})"


def _validity(argument: Argument) -> str | None:
    name, items = identifier(argument.name), f"duckeval_list({identifier(argument.name)})"
    choices = [step.name for step in summary_steps()] if argument.kind == "step" else argument.choices
    if choices:
        return f"{name}::VARCHAR IN {literals(choices)}"
    if argument.kind == "columns":
        distinct = f"list_unique(list_transform({items}, lambda item: lower(item))) = len({items})"
        return distinct if argument.required else f"{items} IS NULL OR {distinct}"
    if argument.item_kind in ("number", "integer"):
        number = "TRY_CAST(item AS DOUBLE)"
        valid = f"{number} BETWEEN '{argument.range[0]}'::DOUBLE AND '{argument.range[1]}'::DOUBLE"
        valid += f" AND {number} % 1 = 0" if argument.kind == "integer" else ""
    elif argument.item_kind in ("column", "label"):
        valid = "item IS NOT NULL"
    else:
        return None
    valid = f"list_bool_and(list_transform({items}, lambda item: ({valid}) IS TRUE))"
    return valid if argument.is_list else f"NOT ends_with(typeof({name}), ']') AND {valid}"


class _Compiler:
    """Turns a template into a SQL expression for its text. What the header or a `set` fixes is settled here."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.known: dict[str, Any] = constants(step)

    def block(self, body: Sequence[nodes.Node]) -> str:
        return f"concat({', '.join([piece for node in body for piece in self.pieces(node)] or [literal('')])})"

    def pieces(self, node: nodes.Node) -> Iterator[str]:
        match node:
            case nodes.Output():
                yield from map(self.text, node.nodes)
            case nodes.Assign(target=nodes.Name(name=name), node=nodes.Const(value=value)):
                self.known[name] = value
            case nodes.If(elif_=[]):
                yield f"CASE WHEN {self.test(node.test)} THEN {self.branch(node.body)} ELSE {self.branch(node.else_)} END"
            case _:
                raise self.unsupported(node)

    def branch(self, body: Sequence[nodes.Node]) -> str:
        """A block under an `if`. What it sets lasts only to its end."""
        known = dict(self.known)
        text = self.block(body)
        self.known = known
        return text

    def test(self, node: nodes.Node) -> str:
        match node:
            case nodes.Name(name=name) if name in self.known:
                return "true" if self.known[name] else "false"
            case nodes.Name(name=name):
                return f"{self.value(name)} IS NOT NULL"
            case nodes.Getattr(attr="is_small"):
                return "false"  # a macro cannot look at its source first
            case nodes.Not():
                return f"NOT ({self.test(node.node)})"
            case nodes.And() | nodes.Or():
                return f"({self.test(node.left)} {node.operator.upper()} {self.test(node.right)})"
            case nodes.Compare(expr=nodes.Name(name=name), ops=[nodes.Operand(op="eq", expr=nodes.Const(value=value))]):
                return f"{self.value(name)} IS NOT DISTINCT FROM {literal(value)}"
        raise self.unsupported(node)

    def text(self, node: nodes.Node) -> str:
        match node:
            case nodes.TemplateData():
                return literal(node.data)
            case nodes.Name(name=name) if name in self.known:
                return literal(str(self.known[name]))
            case nodes.Name(name=name):
                return self.substitution(name)
            case nodes.Getattr(node=nodes.Name(name=name), attr="text"):
                return f"duckeval_text(duckeval_name({identifier(name)}))"
            case nodes.Getattr(node=nodes.Name(name=name), attr="storage"):
                costly = "|".join(f"({pattern})" for pattern, _, costly in files.READERS if costly)
                return f"if(regexp_matches({identifier(name)}, {literal(costly)}), 'MATERIALIZED', 'NOT MATERIALIZED')"
            case nodes.Filter(name="each", node=nodes.Name(name=name)):
                return self.each(name, *(argument.as_const() for argument in node.args))
            case nodes.Call(node=nodes.Name(name="wrapped"), args=[table, _, *also_by]):
                return self.wrapped(
                    table.as_const(), [one.as_const() for one in also_by], [one.key for one in node.kwargs]
                )
        raise self.unsupported(node)

    def value(self, name: str) -> str:
        """The argument, with its default."""
        argument = self.step.arguments[name]
        if argument.is_list:
            return f"duckeval_list({identifier(name)})"
        text = f"{identifier(name)}::VARCHAR" if argument.kind != "label" else f"(to_json({identifier(name)}) ->> '$')"
        return text if argument.default is None else f"coalesce({text}, {literal(str(argument.default))})"

    def substitution(self, name: str) -> str:
        """The counterpart of `Argument.sql`."""
        value = self.value(name)
        match self.step.arguments[name].kind:
            case "source":
                readers = "".join(
                    f" WHEN regexp_matches({value}, {literal(pattern)}) THEN format({literal(reader)}, duckeval_text({value}))"
                    for pattern, reader, _ in files.READERS
                )
                table = f"if(regexp_matches({value}, {literal(files.QUALIFIED_NAME)}), {value}, duckeval_name({value}))"
                return f"CASE{readers} ELSE concat('query_table(', duckeval_text({table}), ')') END"
            case "column":
                return f"duckeval_name({value})"
            case "integer":
                return f"coalesce({value}::DOUBLE::BIGINT::VARCHAR, 'NULL')"
            case "number":
                return f"concat(duckeval_text({value}), '::DOUBLE')"
            case "numbers":
                return f"concat(duckeval_texts({identifier(name)}), '::DOUBLE[]')"
            case "columns" | "labels":
                return f"duckeval_texts({identifier(name)})"
        return f"duckeval_text({value})"

    def each(self, name: str, pattern: str, separator: str = " ") -> str:
        fields = {"name": "duckeval_name(item)", "text": "duckeval_text(item)", "i": "place", None: "''"}
        pieces = ", ".join(
            f"{literal(text)}, {fields[field]}" for text, field, _, _ in string.Formatter().parse(pattern)
        )
        items = f"list_transform({self.value(name)}, lambda item, place: concat({pieces}))"
        return f"list_aggregate({items}, 'string_agg', {literal(separator)})"

    def wrapped(self, table: str, also_by: list[str], shared: list[str]) -> str:
        """A call of the wrapped step's own macro. Arguments given here win over those in `args`."""
        own = "".join(f"{literal(name)}, {identifier(name)}, " for name in shared)
        by = f'list_concat(duckeval_list("by"), {literals(also_by)}::VARCHAR[])'
        given = f"json_merge_patch('{{}}', json_object({own}'by', {by}))"
        arguments = f"duckeval_arguments(json_merge_patch(coalesce(to_json(args), '{{}}'), {given}))"
        return f"concat('FROM ', step, {literal(f'({literal(table)}')}, {arguments}, ')')"

    def unsupported(self, node: nodes.Node) -> InputError:
        return InputError(f"{self.step.name}: a macro cannot be made from this part of the template: {node}")
