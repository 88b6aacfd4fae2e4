# The config with every default. It runs as it is.
name: audit-tuned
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
- name: adacost
  label: adacost
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
  beta: null
- name: adacost-outside
  label: adacost-outside-tuned
  tune:
    rounds:
    - 1
    - 2
    - 3
    - 5
    - 10
    - 20
    - 50
- name: adauboost
  label: adauboost-tuned
  tune:
    rounds:
    - 1
    - 2
    - 3
    - 5
    - 10
    - 20
    - 50
- name: ting-zheng-vote
  label: ting-zheng-vote-tuned
  tune:
    rounds:
    - 1
    - 2
    - 3
    - 5
    - 10
    - 20
    - 50
- name: ting-zheng-weights
  label: ting-zheng-weights-tuned
  tune:
    rounds:
    - 1
    - 2
    - 3
    - 5
    - 10
    - 20
    - 50
- name: csb2
  label: csb2-tuned
  tune:
    rounds:
    - 1
    - 2
    - 3
    - 5
    - 10
    - 20
    - 50
- name: adac1
  label: adac1-tuned
  tune:
    rounds:
    - 1
    - 2
    - 3
    - 5
    - 10
    - 20
    - 50
- name: adac2
  label: adac2-tuned
  tune:
    rounds:
    - 1
    - 2
    - 3
    - 5
    - 10
    - 20
    - 50
- name: adac3
  label: adac3-tuned
  tune:
    rounds:
    - 1
    - 2
    - 3
    - 5
    - 10
    - 20
    - 50
- name: min-risk
  label: calibrated-adaboost
  learner: adaboost
  cv: 5
