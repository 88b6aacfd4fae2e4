# The config with every default. It runs as it is.
name: audit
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
  label: wpbc-no-time
  drop:
  - Time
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
- name: adaboost
  label: adaboost-estimate
  learner: ripper
  rounds: null
  alpha: estimate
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
- name: adacost
  label: adacost-reverse
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: reverse
  start: costs
  beta: null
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
- name: adacost-plain-alpha
  label: adacost-plain-alpha
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: reverse
  start: costs
- name: bagging
  label: bagging
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: adacost-outside
  label: adacost-outside
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: costs
- name: adauboost
  label: adauboost
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: costs
  v: null
- name: ting-zheng-vote
  label: ting-zheng-vote
  learner: ripper
  rounds: null
  alpha: search
  negative_alpha: skip
  start: uniform
- name: ting-zheng-weights
  label: ting-zheng-weights
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: csb2
  label: csb2
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: adac1
  label: adac1
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: adac2
  label: adac2
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: adac3
  label: adac3
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
