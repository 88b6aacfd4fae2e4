# The config with every default. It runs as it is.
name: life-expectancy
seed: 0
datasets:
- name: life-expectancy
  label: life-expectancy
  drop: []
cost:
  model: squared-error
split:
  kind: cv
  folds: 10
  repeats: 1
rounds: 50
algorithms:
- name: cwb
  label: cwb
  n_estimators: 150
  learning_rate: 0.05
  numeric: linear
  categorical: joint
  intercept: each
  ridge: null
  df: null
  knots: auto
  max_levels: 1000
  step: newton
  stopping: null
  cv: 5
  validation_fraction: 0.2
  pairs: 0
  monotone: null
  extrapolation: auto
