# The uniform start of the paper's §4, the control and the strong rivals, on synthetic fraud.
name: audit-fraud
seed: 0
datasets: [synthetic-fraud]
cost: {model: fraud, overhead: 60}
split: {kind: month-pairs, gap: 2}
rounds: 50
algorithms:
  - cripper
  - adaboost
  - adacost
  - {name: adacost, label: adacost-search, alpha: search}
  - {name: adaboost, label: adaboost-estimate, alpha: estimate}
  - {name: adaboost, label: adaboost-published, negative_alpha: reverse}
  - {name: adacost, label: adacost-published, alpha: search, negative_alpha: reverse}
  - {name: adaboost, label: adaboost-uniform, start: uniform}
  - {name: adacost, label: adacost-uniform, start: uniform}
  - {name: adacost, label: adacost-search-uniform, alpha: search, start: uniform}
  - {name: adaboost, label: adaboost-estimate-uniform, alpha: estimate, start: uniform}
  - {name: adaboost, label: adaboost-published-uniform, negative_alpha: reverse, start: uniform}
  - {name: adacost, label: adacost-published-uniform, alpha: search, negative_alpha: reverse, start: uniform}
  - bagging
  - auto
  - gradient-boosting
