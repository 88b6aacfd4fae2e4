# The paper's Figures 3 and 4, on synthetic data: its credit card data is private.
name: fraud
seed: 0
datasets: [synthetic-fraud]
cost: {model: fraud, overhead: [60, 70, 80, 90]}
split: {kind: month-pairs, gap: 2}
rounds: 50
algorithms:
  - cripper
  - adaboost
  - adacost
  - {name: adacost, label: adacost-search, alpha: search}
  - {name: adaboost, label: adaboost-estimate, alpha: estimate}
