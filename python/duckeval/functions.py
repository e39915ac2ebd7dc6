"""A Python function for each step, with the signature and the docstring that its header gives."""

import inspect
import textwrap
from collections.abc import Callable
from inspect import Parameter
from typing import Any

from .arguments import Argument
from .catalog import Step
from .errors import InputError, suggestion
from .result import Result
from .runner import OPTION_HELP, Options, run_step

ANNOTATIONS = {
    "source": "Any",
    "table": "Any",
    "shares": "Mapping[str, float] | Sequence[str]",
    "span": "int | str | timedelta",
    "rules": "str | Sequence[str]",
    "columns": "str | Sequence[str]",
    "label": "str | float | bool",
    "labels": "Sequence[str | float | bool]",
    "number": "float",
    "numbers": "float | Iterable[float]",
    "integer": "int",
    "flag": "bool",
    "arguments": "Mapping[str, Any]",
}
OPTION_ANNOTATIONS = {
    "connection": "DuckDBPyConnection | str | PathLike[str] | None",
    "threads": "int | None",
    "progress": "bool",
}


class _Annotation(str):
    """Shows in a signature as code, without quotes."""

    __repr__ = str.__str__


def step_function(step: Step) -> Callable[..., Result]:
    positional = [name for name, argument in step.arguments.items() if argument.required or argument.positional]

    def function(*values: Any, **given: Any) -> Result:
        if len(values) > len(positional) or given.keys() & positional[: len(values)]:
            raise InputError(f"{step.name}: only {', '.join(positional)} can be given by position, and each once.")
        given.update(zip(positional, values, strict=False))
        options = Options(**{name: given.pop(name) for name in OPTION_HELP if name in given})
        for name in () if step.wraps else given.keys() - step.public_arguments.keys():
            hint = suggestion(name, [*step.public_arguments, *OPTION_HELP], "arguments")
            raise InputError(f'{step.name}: there is no argument "{name}". {hint}')
        return run_step(step, given.pop("source", None), given, options)

    function.__name__ = function.__qualname__ = step.name
    function.__module__ = "duckeval"
    function.__doc__ = docstring(step)
    function.__signature__ = signature(step)  # type: ignore[attr-defined]
    return function


def signature(step: Step) -> inspect.Signature:
    parameters = sorted(map(_parameter, step.public_arguments.values()), key=lambda parameter: parameter.kind)
    for option in (Options.__dataclass_fields__[name] for name in OPTION_HELP if name not in step.arguments):
        annotation = _Annotation(OPTION_ANNOTATIONS.get(option.name, "str | None"))
        parameters.append(Parameter(option.name, Parameter.KEYWORD_ONLY, default=option.default, annotation=annotation))
    if step.wraps:
        parameters.append(Parameter("step_arguments", Parameter.VAR_KEYWORD, annotation=_Annotation("Any")))
    return inspect.Signature(parameters, return_annotation=_Annotation("Result"))


def _parameter(argument: Argument) -> Parameter:
    """Required arguments default to None too, since `query` can stand in for the source before them."""
    annotation = f"Literal{list(argument.choices)}" if argument.choices else ANNOTATIONS.get(argument.kind, "str")
    default = None if argument.default_with else argument.default
    if default is None and annotation != "Any":
        annotation += " | None"
    kind = Parameter.POSITIONAL_OR_KEYWORD if argument.required or argument.positional else Parameter.KEYWORD_ONLY
    return Parameter(argument.name, kind, default=default, annotation=_Annotation(annotation))


def docstring(step: Step) -> str:
    def entries(texts: dict[str, str]) -> str:
        return "\n".join(
            textwrap.fill(f"{name}: {text}", 100, initial_indent="    ", subsequent_indent="        ")
            for name, text in texts.items()
        )

    arguments = {name: argument.help for name, argument in step.public_arguments.items()}
    return (
        f"{step.summary}\n\n{textwrap.fill(step.convention, 100)}\n\n"
        f"Args:\n{entries(arguments | OPTION_HELP | arguments)}\n\n"
        f"Returns:\n    A result in which one row is {step.row}, with these columns:\n\n"
        f"{entries({column.name: column.meaning for column in step.columns})}\n"
    )
