# The config with every default. It runs as it is.
name: real-costs
seed: 0
datasets:
- name: german
  label: german
  drop: []
  cost:
    model: credit
    line: credit_amount
    interest: 0.0479
    cost_of_funds: 0.0294
    months: 24
    loss_given_default: 0.75
- name: tv-churn
  label: tv-churn
  drop: []
  cost:
    model: matrix
    fn: C_FN
    fp: C_FP
    tp: C_TP
    tn: 0.0
- name: bank
  label: bank
  drop: []
  cost:
    model: matrix
    fn: max(1, 0.25 * 0.02463333 * balance)
    fp: 1.0
    tp: 1.0
    tn: 0.0
- name: pakdd
  label: pakdd
  drop: []
  cost:
    model: credit
    line: min(3 * 0.33 * PERSONAL_NET_INCOME, 8250, 0.33 * PERSONAL_NET_INCOME * 13.4692121601)
    interest: 0.63
    cost_of_funds: 0.165
    months: 24
    loss_given_default: 0.75
- name: gmsc
  label: gmsc
  drop: []
  cost:
    model: credit
    line: min(3 * MonthlyIncome, 25000, MonthlyIncome * (1 - DebtRatio) * 22.84283513)
    interest: 0.0479
    cost_of_funds: 0.0294
    months: 24
    loss_given_default: 0.75
split:
  kind: holdout
  test: 0.25
  repeats: 5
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
- name: bagging
  label: bagging
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
- name: min-risk
  label: min-risk
  learner: hist-gradient-boosting
  cv: 5
- name: min-risk
  label: min-risk-logistic
  learner: logistic
  cv: 5
- name: min-risk
  label: min-risk-forest
  learner: random-forest
  cv: 2
- name: additive
  label: additive
  pairs: 30
  monotone: null
  max_bins: 128
  cv: 5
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
- name: adaboost
  label: adaboost-calibrated
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
  calibrate: sigmoid
- name: adaboost
  label: adaboost-threshold
  learner: ripper
  rounds: null
  alpha: estimate
  negative_alpha: skip
  start: costs
  decide: tuned-threshold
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
