/*
summary = "A fitted model's size, and the scores that it gave itself."
row = "a model"
convention = "What does not apply is NULL. A score may be a loss: the metric beside it says which."
takes = ["source"]

[columns]
library = { meaning = "The package that made the model.", key = true }
kind = { meaning = "The model's class.", key = true }
features = { meaning = "The features that it reads." }
classes = { meaning = "The classes that it tells apart." }
support_vectors = { meaning = "The training rows that it keeps as support vectors." }
trees = { meaning = "The trees that it holds." }
clusters = { meaning = "The clusters that it found, noise aside." }
oob_metric = { meaning = "What oob_score measures.", key = true }
oob_score = { meaning = "That metric, on the rows that each tree was not shown." }
validation_metric = { meaning = "What validation_score measures.", key = true }
validation_score = { meaning = "That metric, on the rows held out from training." }
*/
WITH
result AS MATERIALIZED (
    SELECT
        src.library::VARCHAR AS library,
        src.kind::VARCHAR AS kind,
        src.features::BIGINT AS features,
        src.classes::BIGINT AS classes,
        src.support_vectors::BIGINT AS support_vectors,
        src.trees::BIGINT AS trees,
        src.clusters::BIGINT AS clusters,
        src.oob_metric::VARCHAR AS oob_metric,
        if_finite(src.oob_score::DOUBLE) AS oob_score,
        src.validation_metric::VARCHAR AS validation_metric,
        if_finite(src.validation_score::DOUBLE) AS validation_score
    FROM {{ source }} AS src
),

verdict AS (
    SELECT CASE
        WHEN count(*) = 1 AND always_true(
            kind IS NOT NULL
            AND least(features, classes, support_vectors, trees, clusters, 0) = 0
            AND (oob_score IS NULL OR oob_metric IS NOT NULL)
            AND (validation_score IS NULL OR validation_metric IS NOT NULL)
        ) THEN 'as expected'
        ELSE error('verdict: model_facts: there is not one model, a count is negative, or a score has no metric')
    END AS verdict
    FROM result
)

FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)

/*
[example]
working = "A forest too small to leave rows out has NaN for its out-of-bag score, which is undefined."
rows = """(VALUES ('sklearn', 'RandomForestRegressor', 4, NULL, NULL, 2, NULL, 'r2', 'nan'::DOUBLE, NULL, NULL)) AS t(
    library, kind, features, classes, support_vectors, trees, clusters, oob_metric, oob_score, validation_metric, validation_score)"""
arguments = {}
expect = { trees = "[2]", oob_metric = "['r2']", oob_score = "[NULL]" }
*/
