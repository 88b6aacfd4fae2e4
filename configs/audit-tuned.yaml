# The audit's related boosters with their rounds chosen on inner splits, and calibrated AdaBoost.
name: audit-tuned
seed: 0
datasets:
  - hypothyroid
  - boolean
  - dis
  - crx
  - breast-cancer
  - {name: wpbc, label: wpbc-no-time, drop: [Time]}
cost: {model: ratio, ratio: [2, 5, 9]}
split: {kind: cv, folds: 10}
rounds: 50
algorithms:
  - adacost
  - {name: adacost-outside, label: adacost-outside-tuned, tune: {rounds: [1, 2, 3, 5, 10, 20, 50]}}
  - {name: adauboost, label: adauboost-tuned, tune: {rounds: [1, 2, 3, 5, 10, 20, 50]}}
  - {name: ting-zheng-vote, label: ting-zheng-vote-tuned, tune: {rounds: [1, 2, 3, 5, 10, 20, 50]}}
  - {name: ting-zheng-weights, label: ting-zheng-weights-tuned, tune: {rounds: [1, 2, 3, 5, 10, 20, 50]}}
  - {name: csb2, label: csb2-tuned, tune: {rounds: [1, 2, 3, 5, 10, 20, 50]}}
  - {name: adac1, label: adac1-tuned, tune: {rounds: [1, 2, 3, 5, 10, 20, 50]}}
  - {name: adac2, label: adac2-tuned, tune: {rounds: [1, 2, 3, 5, 10, 20, 50]}}
  - {name: adac3, label: adac3-tuned, tune: {rounds: [1, 2, 3, 5, 10, 20, 50]}}
  - {name: min-risk, label: calibrated-adaboost, learner: adaboost}
