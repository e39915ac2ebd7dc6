SELECT * FROM binary_metrics('{{ ref("scored") }}', actual := 'is_malignant', score := 'score', "by" := 'texture')
