# The config with every default. It runs as it is.
name: audit-fraud
seed: 0
datasets:
- name: synthetic-fraud
  label: synthetic-fraud
  drop: []
  rows: 40000
  months: 12
  fraud_rate: 0.2
  seed: 0
cost:
  model: fraud
  overhead:
  - 60.0
split:
  kind: month-pairs
  gap: 2
rounds: 50
algorithms:
- name: cripper
  label: cripper
  learner: ripper
- name: adaboost
  label: adaboost
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: costs
- name: adacost
  label: adacost
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
  beta: null
- name: adacost
  label: adacost-search
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: costs
  beta: null
- name: adaboost
  label: adaboost-estimate
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: adaboost
  label: adaboost-published
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: reverse
  start: costs
- name: adacost
  label: adacost-published
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: reverse
  start: costs
  beta: null
- name: adaboost
  label: adaboost-uniform
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: uniform
- name: adacost
  label: adacost-uniform
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: uniform
  beta: null
- name: adacost
  label: adacost-search-uniform
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: uniform
  beta: null
- name: adaboost
  label: adaboost-estimate-uniform
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: uniform
- name: adaboost
  label: adaboost-published-uniform
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: reverse
  start: uniform
- name: adacost
  label: adacost-published-uniform
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: reverse
  start: uniform
  beta: null
- name: bagging
  label: bagging
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: auto
  label: auto
  effort: default
- name: gradient-boosting
  label: gradient-boosting
  n_estimators: 1000
  learning_rate: 0.05
  max_depth: 4
  l2_regularization: 10.0
  cv: 4
