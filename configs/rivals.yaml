# The field's standard methods beside AdaCost, on the splits of the paper's Table 2.
# real-costs has the same methods, and results/methods.md ranks them over both.
name: rivals
seed: 0
datasets: [hypothyroid, boolean, dis, crx, breast-cancer, wpbc]
cost: {model: ratio, ratio: [2, 5, 9]}
split: {kind: cv, folds: 10}
rounds: 50
algorithms:
  - auto
  - additive
  - min-risk
  - adacost
  - gradient-boosting
  - {name: adacost, label: adacost-published, alpha: search, negative_alpha: reverse}
  - {name: adaboost, label: adaboost-calibrated, alpha: estimate, calibrate: sigmoid}
  - {name: adaboost, label: adaboost-estimate, alpha: estimate}
  - {name: adaboost, label: adaboost-threshold, alpha: estimate, decide: tuned-threshold}
  - cripper
  - bagging
  - {name: metacost, learner: ripper}
  - {name: costing, learner: ripper}
