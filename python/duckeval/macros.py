"""The macro library: every formula, and a table macro for each step.

A step's macro checks its arguments, builds the template's own SQL text and runs it through `query(...)`, so it has the
plan and the speed of the plain statement.
"""

import math
from collections.abc import Iterator

from . import files, formulas
from .arguments import Argument
from .catalog import NAME_CLASH, Step, all_steps
from .compiler import Compiler
from .quoting import identifier, literal, literals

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
    for signature, summary, body in (
        *HELPERS,
        *_readers(),
        _read_predictions(),
        _metric_catalog(),
        *map(_step_macro, all_steps()),
    ):
        macros[signature.partition("(")[0]] = (summary, f"-- {summary}\n{create} {signature} AS {body};")
    return macros


def library(temporary: bool = True) -> str:
    """Every formula and every step, as one script."""
    return "\n\n".join(statement for _, statement in definitions(temporary).values()) + "\n"


def _readers() -> Iterator[tuple[str, str, str]]:
    """The counterparts of `files.named`."""
    tests = {
        f"format = {literal(format)} AND " * (reader not in files.READERS)
        + f"regexp_matches(name, {literal(reader[0])})": reader
        for format in (*files.FORMATS, "")
        for reader in files.readers(format)
        if not format or reader not in files.READERS
    }
    calls = "".join(
        f"\n    WHEN {test} THEN replace({literal(call)}, '$path', duckeval_text(name))"
        for test, (_, call, _) in tests.items()
    )
    table = f"duckeval_text(if(regexp_matches(name, {literal(files.QUALIFIED_NAME)}), name, duckeval_name(name)))"
    yield (
        "duckeval_table(name, format)",
        "A file or a table, as SQL.",
        f"CASE{calls}\n    ELSE concat('query_table(', {table}, ')')\nEND",
    )
    is_costly = " OR ".join(test for test, (_, _, costly) in tests.items() if costly)
    yield (
        "duckeval_storage(name, format)",
        "Whether its rows are kept once read.",
        f"if({is_costly}, 'MATERIALIZED', 'NOT MATERIALIZED')",
    )
    trec = "TABLE FROM query(replace({}, '$path', duckeval_text(path)))".format(literal(files.format_query("trec")))
    yield "read_trec(path)", "A TREC run or qrels file, whatever its name.", trec


def _read_predictions() -> tuple[str, str, str]:
    # No role is known here, so only what can be nothing but a number is rewritten.
    with_points = r"regexp_replace(COLUMNS(*), '^( *[-+]?\d*),(\d+([eE][-+]?\d+)? *%?)$', '\1.\2')"
    shares = r"regexp_replace(trim({}), '^([-+]?[\d.]+) ?%$', '\1e-2')"
    body = f"""TABLE FROM query(concat(
    'SELECT ', CASE "decimal" WHEN '.' THEN {literal(shares.format("COLUMNS(*)"))} WHEN ',' THEN {literal(shares.format(with_points))}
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
    text = Compiler(step).template()
    return f"{step.name}({parameters})", step.summary, f"TABLE FROM query(CASE{refusals}\n    ELSE {text}\nEND)"


def _refusals(step: Step) -> Iterator[tuple[str, str]]:
    """The checks of `Step.bind`, made while the macro is bound: a condition, and the message if it holds."""
    for argument in step.arguments.values():
        name = identifier(argument.name)
        if argument.required:
            yield f"{name} IS NULL", literal(f"{argument.requirement}. None was given.")
        if valid := _validity(step, argument):
            message = f"{literal(argument.requirement + '. Got ')}, {name}::VARCHAR, '.'"
            yield f"{name} IS NOT NULL AND ({valid}) IS NOT TRUE", message
    for present, absent, message in step.conflicts():
        value = Compiler(step).value
        tests = [f"{value(name)} IS NOT NULL" for name in present] + [f"{value(name)} IS NULL" for name in absent]
        yield " AND ".join(tests), literal(message)
    if "by" in step.arguments:
        clash = f'list_filter(duckeval_list("by"), lambda item: lower(item) IN {literals(step.reserved_names)})[1]'
        yield f"{clash} IS NOT NULL", f"format({literal(NAME_CLASH)}, {clash})"


def _validity(step: Step, argument: Argument) -> str | None:
    name, items = identifier(argument.name), f"duckeval_list({identifier(argument.name)})"
    choices = [one.name for one in step.wrappable] if argument.kind == "step" else argument.choices
    if choices:
        return f"{name}::VARCHAR IN {literals(choices)}"
    if argument.kind == "flag":
        return f"TRY_CAST({name} AS BOOLEAN) IS NOT NULL"
    if argument.kind == "columns":
        distinct = f"list_unique(list_transform({items}, lambda item: lower(item))) = len({items})"
        return distinct if argument.required else f"{items} IS NULL OR {distinct}"
    item = "item" if argument.is_list else f"{name}::VARCHAR"
    if argument.item_kind in ("number", "integer"):
        number = f"TRY_CAST({item} AS DOUBLE)"
        valid = f"{number} BETWEEN '{argument.range[0]}'::DOUBLE AND '{argument.range[1]}'::DOUBLE"
        valid += f" AND {number} % 1 = 0" if argument.kind == "integer" else ""
    elif argument.item_kind in ("column", "label", "rule", "share", "name", "span"):
        valid = f"{item} IS NOT NULL"
    else:
        return None
    if argument.is_list:
        return f"list_bool_and(list_transform({items}, lambda item: ({valid}) IS TRUE))"
    return f"NOT ends_with(typeof({name}), ']') AND {valid}"
