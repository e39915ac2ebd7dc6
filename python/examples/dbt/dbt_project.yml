name: release
profile: release
flags:
  send_anonymous_usage_stats: false
vars:
  predictions: ../../../fixtures/breast_cancer.csv
  least_auc: 0.95
models:
  release:
    +materialized: table
