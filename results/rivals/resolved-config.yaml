# The config with every default. It runs as it is.
name: rivals
seed: 0
datasets:
- name: hypothyroid
  label: hypothyroid
  drop: []
- name: boolean
  label: boolean
  drop: []
  variables: 15
  positive_counts:
  - 4
  - 5
- name: dis
  label: dis
  drop: []
- name: crx
  label: crx
  drop: []
- name: breast-cancer
  label: breast-cancer
  drop: []
- name: wpbc
  label: wpbc
  drop: []
cost:
  model: ratio
  ratio:
  - 2.0
  - 5.0
  - 9.0
split:
  kind: cv
  folds: 10
  repeats: 1
rounds: 50
algorithms:
- name: auto
  label: auto
  effort: default
- name: additive
  label: additive
  pairs: 30
  monotone: null
  max_bins: 128
  cv: 5
- name: min-risk
  label: min-risk
  learner: hist-gradient-boosting
  cv: 5
- name: adacost
  label: adacost
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
  beta: null
- name: gradient-boosting
  label: gradient-boosting
  n_estimators: 1000
  learning_rate: 0.05
  max_depth: 4
  l2_regularization: 10.0
  cv: 4
- name: adacost
  label: adacost-published
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: reverse
  start: costs
  beta: null
- name: adaboost
  label: adaboost-calibrated
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
  calibrate: sigmoid
- name: adaboost
  label: adaboost-estimate
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: adaboost
  label: adaboost-threshold
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
  decide: tuned-threshold
- name: cripper
  label: cripper
  learner: ripper
- name: bagging
  label: bagging
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: metacost
  label: metacost
  learner: ripper
  bags: 50
  votes: false
  out_of_bag: false
- name: costing
  label: costing
  learner: ripper
  bags: 10
