/*
summary = "Which rules a result meets, in each of its slices."
row = "a rule and a slice"
reads_result = true
convention = """
A rule is METRIC[.PART] OPERATOR NUMBER [for COLUMN = VALUE [and …]], with one of >=, <=, >, < and =. PART is a column of
a result that has a row a metric, such as lower or p_adjusted; with a baseline, change is the value less the baseline's.
A NULL fails, and so does a slice that a rule or the baseline names and the result lacks. A slice under min_n is listed
and not judged, but a rule that is left with no slice fails. Figures within one part in 10^12 of a bound are equal to it."""
takes = ["source", "rules", "baseline", "min_n", "by"]

[arguments]
source = { like = "result" }
baseline = { like = "baseline_result" }
by = { like = "result_by" }

[columns]
like = "checks"
*/
WITH
{% include "rule_checks.sql" %}

verdict AS (
    SELECT CASE
{% include "rules_verdict.sql" %}

/*
[example]
working = "The north reaches .8 and the south does not. The east has no recall at all, and the west is too thin to judge."
rows = "(VALUES ('east', 50, NULL), ('north', 100, .8), ('south', 100, .6), ('west', 3, 0)) AS t(region, n, recall)"
arguments = { rules = ["recall >= 0.8"], by = ["region"], min_n = 30 }
expect = { status = "['undefined', 'passed', 'failed', 'too thin']", value = "[NULL, .8, .6, 0]" }
*/
