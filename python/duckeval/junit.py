"""Checks as JUnit XML, which CI systems show as tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .errors import InputError
from .layout import slice_name
from .markup import printable

if TYPE_CHECKING:
    from .result import Result

ONLY_CHECKS = "Only a gate, check_rules or a pipeline's run can be written as JUnit XML."


@dataclass(frozen=True)
class Case:
    name: str
    passed: bool | None  # None if it was not judged
    message: str = ""
    seconds: float = 0


def cases(result: "Result") -> Iterator[Case]:
    if not result.step.gives_checks:
        raise InputError(ONLY_CHECKS)
    for row in result:
        place = f" [{slice_name(row, result.by)}]" if result.by else ""
        found = "" if row["value"] is None else f": {row['metric']} is {row['value']:.6g}"
        yield Case(row["rule"] + place, row["passed"], row["status"] + found)


def as_xml(suites: Mapping[str, Sequence[Case]]) -> str:
    from xml.etree import ElementTree

    root = ElementTree.Element("testsuites")
    for name, members in suites.items():
        verdicts = [case.passed for case in members]
        counts = {"tests": len(members), "failures": verdicts.count(False), "skipped": verdicts.count(None)}
        suite = ElementTree.SubElement(root, "testsuite", {"name": name, **{k: str(n) for k, n in counts.items()}})
        for case in members:
            element = ElementTree.SubElement(
                suite, "testcase", classname=name, name=printable(case.name), time=f"{case.seconds:.3f}"
            )
            if not case.passed:
                tag = "skipped" if case.passed is None else "failure"
                ElementTree.SubElement(element, tag, message=printable(case.message))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode")
