SELECT id, texture, diagnosis = 'malignant' AS is_malignant, logistic AS score
FROM read_csv('{{ var("predictions") }}')
