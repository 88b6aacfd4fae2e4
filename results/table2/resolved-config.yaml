# The config with every default. It runs as it is.
name: table2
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
  - 3.0
  - 4.0
  - 5.0
  - 6.0
  - 7.0
  - 8.0
  - 9.0
split:
  kind: cv
  folds: 10
  repeats: 1
rounds: 50
algorithms:
- name: cripper
  label: cripper
  learner: ripper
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
  label: adaboost-estimate
  learner: ripper
  rounds: null
  alpha: estimate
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
- name: adaboost
  label: adaboost
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: costs
- name: adacost
  label: adacost-search
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: costs
  beta: null
