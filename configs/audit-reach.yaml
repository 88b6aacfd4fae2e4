# Two other learners on Table 2's UCI cells. The audit tunes their thresholds on the test labels.
name: audit-reach
seed: 0
datasets: [hypothyroid, dis, crx, breast-cancer, wpbc]
cost: {model: ratio, ratio: [2, 3, 4, 5, 6, 7, 8, 9]}
split: {kind: cv, folds: 10}
algorithms:
  - {name: min-risk, label: min-risk-logistic, learner: logistic}
  - {name: min-risk, label: min-risk-forest, learner: random-forest}
