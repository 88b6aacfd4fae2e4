# The paper's Figures 3 and 4, on synthetic data: its credit card data is private.
name: fraud
seed: 0
datasets: [synthetic-fraud]
cost: {model: fraud, overhead: [60, 70, 80, 90]}
split: {kind: month-pairs, gap: 2}
rounds: 50
algorithms:
  - cripper
  # As published: α by search, and a negative α reverses its hypothesis.
  - {name: adaboost, label: adaboost-published, negative_alpha: reverse}
  - {name: adacost, label: adacost-published, alpha: search, negative_alpha: reverse}
  # Our repair: α by estimate, and a negative α is skipped.
  - {name: adaboost, label: adaboost-estimate, alpha: estimate}
  - adacost
  # Half of the repair: α by search, and a negative α is skipped.
  - adaboost
  - {name: adacost, label: adacost-search, alpha: search}
