{# Aggregates that add up the sums of slice_conditions.sql. #}
sum(row_count) AS row_count, sum(w) AS w, sum(w_loss) AS w_loss, sum(v) AS v, sum(v_loss) AS v_loss, sum(v_square) AS v_square
