"""A pipeline's parameters, and their places in its values and its SQL."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

from ..errors import InputError, suggestion
from ..quoting import literal

MENTION = re.compile(r"\$\{(\w+)\}")
SQL_TOKEN = re.compile(rf"--[^\n]*|/\*.*?\*/|'[^']*'|\"[^\"]*\"|{MENTION.pattern}", re.S)


class Parameters:
    def __init__(self, declared: Mapping[str, Any], given: Mapping[str, Any]) -> None:
        self.values = dict(declared)
        for name, value in given.items():
            self.values[name] = value if isinstance(self[name], str) else _typed(name, value)

    def __getitem__(self, name: str) -> Any:
        if name not in self.values:
            hint = suggestion(name, self.values, "parameters") if self.values else "Declare it under [parameters]."
            raise InputError(f'there is no parameter "{name}". {hint}')
        return self.values[name]

    def in_value(self, value: Any) -> Any:
        """A value that is only `${name}` takes the parameter's type. Inside a text, the parameter is text."""
        if isinstance(value, dict):
            return {key: self.in_value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.in_value(item) for item in value]
        if not isinstance(value, str):
            return value
        if whole := MENTION.fullmatch(value):
            return self[whole[1]]
        return MENTION.sub(lambda mention: str(self[mention[1]]), value)

    def in_sql(self, sql: str) -> str:
        """A parameter is a literal, or a part of the string or the quoted name that it stands in. It is never code."""

        def filled(token: re.Match[str]) -> str:
            if token[1]:
                return _sql_literal(self[token[1]])
            if (quote := token[0][0]) in "'\"":
                return MENTION.sub(lambda mention: str(self[mention[1]]).replace(quote, quote * 2), token[0])
            return token[0]

        return SQL_TOKEN.sub(filled, sql)


def _typed(name: str, value: Any) -> Any:
    """Text from the command line, for a parameter that is declared as a number, a date or a list."""
    if not isinstance(value, str):
        return value
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        raise InputError(
            f'the parameter "{name}" must be written as in TOML, like its default. Got "{value}".'
        ) from None


def _sql_literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_sql_literal, value))}]"
    if isinstance(value, float):
        return f"'{value}'::DOUBLE"
    return f"({value})" if isinstance(value, int) else literal(str(value))
