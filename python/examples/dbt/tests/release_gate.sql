-- The gate raises an error that names each broken rule. A test passes if it returns no rows.
SELECT *
FROM gate('{{ ref("metrics") }}', rules := ['roc_auc >= {{ var("least_auc") }}', 'recall >= 0.7'], "by" := 'texture')
WHERE NOT passed
