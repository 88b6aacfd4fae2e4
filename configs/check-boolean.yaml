# For `make check`: an eighth of the boolean set.
name: check-boolean
datasets: [{name: boolean, variables: 12, positive_counts: [3, 4]}]
cost: {model: ratio, ratio: [2, 5, 9]}
split: {kind: cv, folds: 3}
algorithms:
  - cripper
  - adaboost
  - adacost
  - {name: adacost, label: adacost-search, alpha: search}
