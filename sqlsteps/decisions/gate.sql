/*
summary = "check_rules, as a step that fails if any rule does."
row = "a rule and a slice"
reads_result = true
explained_by = "check_rules"
convention = """
A failed rule is a failed verdict: exit status 1, or a VerdictError whose `result` holds every check. The command still
shows or writes the checks, as JUnit XML or Markdown too."""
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
        WHEN bool_or(NOT passed) THEN error(concat(
            'verdict: gate: ', count_if(NOT passed), ' of ', count(*), ' checks failed: ',
            array_to_string(list(concat(
                rule, if(contains(lower(rule), ' for '), '', for_slice(slice_values)), ' (', if(status = 'failed', printf('%.6g', value), status), ')'
            ) ORDER BY rule_place ASC, slice ASC) FILTER (NOT passed)[:5], '; '),
            if(count_if(NOT passed) > 5, '; …', '.')
        ))
{% include "rules_verdict.sql" %}

/*
[example]
working = "Recall's lower end is above .8, and ROC AUC has fallen by exactly the .01 that is allowed."
rows = "(VALUES ('recall', .9, .85), ('roc_auc', .79, .7)) AS t(metric, value, lower)"
tables = { last_release = "(VALUES (.8)) AS t(roc_auc)" }
arguments = { rules = ["recall.lower >= 0.8", "roc_auc.change >= -0.01"], baseline = "last_release" }
expect = { status = "['passed', 'passed']", value = "[.85, -.01]" }
*/
