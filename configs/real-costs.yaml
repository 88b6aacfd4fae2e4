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
  - bagging
  # The least-cost decision: on histogram gradient boosting, and on the two learners of Bahnsen's thesis.
  - min-risk
  - {name: min-risk, label: min-risk-logistic, learner: logistic}
  - {name: min-risk, label: min-risk-forest, learner: random-forest}
  - additive
  - auto
