"""A step's template as a SQL expression that builds its text from a macro's arguments.

A substitution becomes `concat`, an `if` becomes `CASE`, and `each` becomes `list_transform`.
"""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jinja2 import nodes

from .catalog import Step
from .errors import InputError
from .quoting import identifier, literal, literals
from .templates import AS_TEXT, ENVIRONMENT, SNIFFED, constants, hashed, whole_template

STRING = re.compile(r"'[^']*(''[^']*)*'")


class Compiler:
    """What the header or a `set` fixes is settled here, and the rest when the macro is called."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.known: dict[str, Any] = constants(step)
        self.aliases: dict[str, list[str]] = {}  # names that a `set` has given to the first of some arguments
        self.parts: dict[str, str] = {}  # a name for each expression over the arguments

    def template(self) -> str:
        """DuckDB binds an expression each time that it is written, so each is written once and handed to a lambda."""
        text = self.block(ENVIRONMENT.parse(whole_template(self.step.template)).body)
        parts = ",\n        ".join(f"{name}: {sql}" for sql, name in self.parts.items())
        return f"list_transform([{{\n        {parts}\n    }}], lambda parts: {text})[1]"

    def part(self, sql: str) -> str:
        if STRING.fullmatch(sql):
            return sql
        name = self.parts.setdefault(sql, f"part_{len(self.parts)}")
        return f"parts['{name}']"

    def block(self, body: Sequence[nodes.Node]) -> str:
        return _joined([piece for node in body for piece in self.pieces(node)])

    def pieces(self, node: nodes.Node) -> Iterator[str]:
        match node:
            case nodes.Output():
                yield from (self.part(self.text(child)) for child in node.nodes)
            case nodes.Assign(target=nodes.Name(name=name), node=nodes.Const(value=value)):
                self.known[name] = value
            case nodes.Assign(target=nodes.Name(name=name), node=nodes.Name() | nodes.Or()):
                self.aliases[name] = self.arguments(node.node)
                self.known.pop(name, None)
            case nodes.If(elif_=[]):
                if (test := self.test(node.test)) in ("true", "false"):
                    yield self.branch(node.body if test == "true" else node.else_)
                else:
                    then, otherwise = self.branch(node.body), self.branch(node.else_)
                    yield f"CASE WHEN {self.part(test)} THEN {then} ELSE {otherwise} END"
            case _:
                raise self.unsupported(node)

    def branch(self, body: Sequence[nodes.Node]) -> str:
        """A block under an `if`. What it sets lasts only to its end."""
        before = dict(self.known), dict(self.aliases)
        text = self.block(body)
        self.known, self.aliases = before
        return text

    def arguments(self, node: nodes.Node) -> list[str]:
        """The step's arguments that `a or b` may stand for, in order."""
        match node:
            case nodes.Or():
                return self.arguments(node.left) + self.arguments(node.right)
            case nodes.Name(name=name):
                return self.aliases.get(name, [name] if name in self.step.arguments else [])
        raise self.unsupported(node)

    def test(self, node: nodes.Node) -> str:
        match node:
            case nodes.Name(name=name) if name in self.known:
                return "true" if self.known[name] else "false"
            case nodes.Name() if any(self.step.arguments[name].required for name in self.arguments(node)):
                return "true"
            case nodes.Name(name=name):
                return f"{self.value(name)} IS NOT NULL"
            case nodes.Getattr(attr="is_small" | "is_remote"):
                return "false"  # a macro cannot look at its source first
            case nodes.Getattr(node=nodes.Name(name="step"), attr=key):
                return f"step IN {literals(step.name for step in self.step.wrappable if getattr(step, key))}"
            case nodes.Not():
                test = self.test(node.node)
                return {"true": "false", "false": "true"}.get(test, f"NOT ({test})")
            case nodes.And() | nodes.Or():
                decisive, neutral = ("false", "true") if isinstance(node, nodes.And) else ("true", "false")
                tests = [test for test in (self.test(node.left), self.test(node.right)) if test != neutral]
                if decisive in tests or not tests:
                    return decisive if tests else neutral
                return f"({f' {node.operator.upper()} '.join(tests)})"
            case nodes.Compare(expr=subject, ops=[nodes.Operand(op="eq", expr=nodes.Const(value=value))]):
                return self.equals(subject, value)
        raise self.unsupported(node)

    def equals(self, node: nodes.Node, value: str) -> str:
        match node:
            case nodes.Name(name=name) if name in self.known:
                return "true" if self.known[name] == value else "false"
            case nodes.Name(name=name):
                return f"{self.value(name)} IS NOT DISTINCT FROM {literal(value)}"
            case nodes.Getattr(node=nodes.Name(name="step"), attr="tally"):
                return f"step IN {literals(step.name for step in self.step.wrappable if step.tally == value)}"
        raise self.unsupported(node)

    def text(self, node: nodes.Node) -> str:
        match node:
            case nodes.TemplateData():
                return literal(node.data)
            case nodes.Name(name=name) if name in self.known:
                return literal(str(self.known[name]))
            case nodes.Name() | nodes.Or() if names := self.arguments(node):
                if len(names) == 1:
                    return self.substitution(names[0])
                branches = (f"WHEN {self.given(name)} IS NOT NULL THEN {self.substitution(name)}" for name in names)
                return f"CASE {' '.join(branches)} END"
            case nodes.Getattr(node=nodes.Name(name=name), attr="text"):
                return f"duckeval_text(duckeval_name({self.value(name)}))"
            case nodes.Getattr(node=nodes.Name(name=name), attr="name"):
                return f"duckeval_text({self.value(name)})"
            case nodes.Getattr(node=nodes.Name(name="step"), attr="tally"):
                return self.per_step({step.name: step.tally for step in self.step.wrappable})
            case nodes.Getattr(node=nodes.Name(name=name), attr="first"):
                return f"duckeval_name(({self.value(name)})[1])"
            case nodes.Getattr(node=nodes.Name(name=name), attr="storage"):
                return f"duckeval_storage({self.value(name)}, {self.format(name)})"
            case nodes.Filter(name="each", node=nodes.Name(name=name)):
                return self.each(name, *(argument.as_const() for argument in node.args))
            case nodes.Call(node=nodes.Name(name="hashed"), args=[table]):
                return literal(hashed(table.as_const()))
            case nodes.Call(node=nodes.Name(name="wrapped"), args=[table, *by]):
                return self.wrapped(table.as_const(), by, {one.key: one.value for one in node.kwargs})
        raise self.unsupported(node)

    def format(self, name: str) -> str:
        """The format of a table argument. That of a wrapper's source is the wrapped step's."""
        if name == "source" and self.step.wraps:
            return self.per_step({step.name: step.source_format({}) for step in self.step.wrappable})
        return literal(self.step.arguments[name].format or "")

    def per_step(self, texts: Mapping[str, str | None]) -> str:
        """The text that goes with the wrapped step."""
        whens = " ".join(f"WHEN {literal(step)} THEN {literal(text)}" for step, text in texts.items() if text)
        return f"CASE step {whens} END" if whens else "''"

    def value(self, name: str) -> str:
        """The argument of that name, or the one that it is an alias of."""
        values = [self.given(one) for one in self.aliases.get(name, [name])]
        return f"coalesce({', '.join(values)})" if values[1:] else values[0]

    def given(self, name: str) -> str:
        """The argument, with its default. A step that wraps another also finds its own arguments in `args`."""
        argument, given = self.step.arguments[name], identifier(name)
        in_args = self.step.wraps and name not in ("source", "step")
        if argument.is_list:
            nested = f"nullif(coalesce(to_json(args), '{{}}') ->> '$.{name}[*]', []), duckeval_list(to_json(args) ->> '{name}')"
            return f"coalesce(duckeval_list({given}), {nested})" if in_args else f"duckeval_list({given})"
        if argument.kind == "flag":
            return f"nullif(TRY_CAST({given} AS BOOLEAN), false)::VARCHAR"
        texts = [f"(to_json({given}) ->> '$')" if argument.kind == "label" else f"{given}::VARCHAR"]
        texts += [f"to_json(args) ->> '{name}'"] * in_args
        if argument.default_with:
            texts.append(f"if({self.given(argument.default_with)} IS NULL, NULL, {literal(argument.default)})")
        elif argument.default is not None:
            texts.append(literal(str(argument.default)))
        return f"coalesce({', '.join(texts)})" if texts[1:] else texts[0]

    def substitution(self, name: str) -> str:
        """The counterpart of `Argument.sql`."""
        value = self.given(name)
        match self.step.arguments[name].kind:
            case "source" | "table":
                text = f"duckeval_table({value}, {self.format(name)})"
                if self.step.wraps:
                    names = literals(step.name for step in self.step.wrappable if step.runs_users_sql({}))
                    return f"replace({text}, '{AS_TEXT}', if(step IN {names}, '{SNIFFED}', '{AS_TEXT}'))"
                return f"replace({text}, '{AS_TEXT}', '{SNIFFED}')" if self.step.runs_users_sql({}) else text
            case "column" | "name":
                return f"duckeval_name({value})"
            case "sql":
                return f"concat('(', chr(10), {value}, chr(10), ')')"
            case "integer":
                return f"coalesce({value}::DOUBLE::BIGINT::VARCHAR, 'NULL')"
            case "number":
                return f"concat(duckeval_text({value}), '::DOUBLE')"
            case "numbers":
                return f"concat(duckeval_texts({value}), '::DOUBLE[]')"
            case "columns" | "labels" | "rules" | "shares":
                return f"duckeval_texts({value})"
        return f"duckeval_text({value})"

    def each(self, name: str, pattern: str, separator: str = " ") -> str:
        fields = {"name": "duckeval_name(item)", "text": "duckeval_text(item)", "i": "place", None: "''"}
        pieces = ", ".join(
            f"{literal(text)}, {fields[field]}" for text, field, _, _ in string.Formatter().parse(pattern)
        )
        items = f"list_transform({self.value(name)}, lambda item, place: concat({pieces}))"
        return f"list_aggregate({items}, 'string_agg', {literal(separator)})"

    def wrapped(self, table: str, by: Sequence[nodes.Node], shared: dict[str, nodes.Expr]) -> str:
        """A call of another step's own macro."""

        def value(node: Any) -> str:
            if isinstance(node, nodes.And):
                return f"CASE WHEN {self.test(node.left)} THEN {value(node.right)} END"
            return self.value(node.name) if isinstance(node, nodes.Name) else literal(node.as_const())

        step = value(shared.pop("step")) if "step" in shared else "step"
        slices = ", ".join(["[]::VARCHAR[]", *(f"duckeval_list({value(part)})" for part in by)])
        given = "".join(f"{literal(name)}, {value(node)}, " for name, node in shared.items())
        # Patching with null removes a key: first this step's own arguments, then those that are not given.
        own = ", ".join(f"{literal(name)}, NULL" for name in self.step.arguments)
        args = f"json_merge_patch(coalesce(to_json(args), '{{}}'), json_object({own}))" if self.step.wraps else "'{}'"
        arguments = f"json_merge_patch({args}, json_object({given}'by', nullif(flatten([{slices}]), [])))"
        return f"concat('FROM ', {step}, {literal(f'({literal(table)}')}, duckeval_arguments({arguments}), ')')"

    def unsupported(self, node: nodes.Node) -> InputError:
        return InputError(f"{self.step.name}: a macro cannot be made from this part of the template: {node}")


def _joined(pieces: Sequence[str]) -> str:
    """The pieces end to end, with neighbouring strings as one."""
    merged: list[str] = []
    for piece in pieces or ["''"]:
        if merged and STRING.fullmatch(piece) and STRING.fullmatch(merged[-1]):
            merged[-1] = merged[-1][:-1] + piece[1:]
        else:
            merged.append(piece)
    return f"concat({', '.join(merged)})" if merged[1:] else merged[0]
