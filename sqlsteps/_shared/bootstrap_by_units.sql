{# The same as bootstrap_by_cells.sql, for a step that draws its own units, such as queries (see unit_draws.sql). #}
drawn AS MATERIALIZED (
    SELECT src.* EXCLUDE ({{ by | each('{name}, ', '') }}"rows"), slices.slice AS duckeval_slice
    FROM (
        SELECT *, false AS duckeval_baseline FROM (
{{ wrapped('duckeval_source', by, score=score, replicates=replicates, seed=seed, weight=weight, missing=missing) }}
        )
        {% if baseline %}
        UNION ALL
        SELECT *, true FROM (
{{ wrapped('duckeval_source', by, score=score and baseline, replicates=replicates, seed=seed, weight=weight, missing=missing) }}
        )
        {% endif %}
    ) AS src
    JOIN slices ON duckeval_replicate IS NOT NULL{{ by | each(' AND src.{name} IS NOT DISTINCT FROM slices.by_{i}', '') }}
    {% if entity or weight_kind == 'count' %}
    WHERE error('input: {{ this }}: this step is resampled by its own queries or images. It takes no entity, and weight_kind must be importance.')
    {% endif %}
),

resampled AS MATERIALIZED (
    SELECT duckeval_slice AS slice, duckeval_replicate AS replicate, duckeval_baseline AS is_baseline, duckeval_metric AS metric, duckeval_figure AS value
    FROM (
        UNPIVOT (SELECT * EXCLUDE (duckeval_drawn_share, duckeval_units) FROM drawn)
        ON COLUMNS(* EXCLUDE (duckeval_slice, duckeval_replicate, duckeval_baseline))::DOUBLE INTO NAME duckeval_metric VALUE duckeval_figure
    )
),

sizes AS (SELECT duckeval_slice AS slice, duckeval_units AS effective_n FROM drawn WHERE duckeval_replicate = 0 AND NOT duckeval_baseline),

drawn_totals AS (SELECT duckeval_slice AS slice, n * duckeval_drawn_share AS drawn FROM drawn WHERE duckeval_replicate > 0 AND NOT duckeval_baseline),
