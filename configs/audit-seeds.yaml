# Table 2's UCI cells at the audit's ratios. `make reproduce` runs it with the seeds 0 to 4.
name: audit-seeds
datasets:
  - hypothyroid
  - dis
  - crx
  - breast-cancer
  - wpbc
  - {name: wpbc, label: wpbc-no-time, drop: [Time]}
cost: {model: ratio, ratio: [2, 5, 9]}
split: {kind: cv, folds: 10}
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
