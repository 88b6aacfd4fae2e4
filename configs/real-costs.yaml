# Five real data sets, each with its own cost for every row. All five are downloads.
name: real-costs
seed: 0
datasets: [german, tv-churn, bank, pakdd, gmsc]
split: {kind: holdout, test: 0.25, repeats: 5}
rounds: 50
algorithms:
  - cripper
  - adaboost
  - adacost
  - {name: adacost, label: adacost-search, alpha: search}
  - {name: adaboost, label: adaboost-estimate, alpha: estimate}
  - {name: adaboost, label: adaboost-published, negative_alpha: reverse}
  - {name: adacost, label: adacost-published, alpha: search, negative_alpha: reverse}
  - bagging
  # The least-cost decision: on histogram gradient boosting, and on the two learners of Bahnsen's thesis.
  - min-risk
  - {name: min-risk, label: min-risk-logistic, learner: logistic}
  - {name: min-risk, label: min-risk-forest, learner: random-forest, cv: 2}  # The folds only calibrate.
  - additive
  - auto
  # The other standard methods, as in rivals.
  - gradient-boosting
  - {name: adaboost, label: adaboost-calibrated, alpha: estimate, calibrate: sigmoid}
  - {name: adaboost, label: adaboost-threshold, alpha: estimate, decide: tuned-threshold}
  - {name: metacost, learner: ripper}
  - {name: costing, learner: ripper}
