# The paper's Table 2 and Figure 2.
name: table2
seed: 0
datasets: [hypothyroid, boolean, dis, crx, breast-cancer, wpbc]
cost: {model: ratio, ratio: [2, 3, 4, 5, 6, 7, 8, 9]}
split: {kind: cv, folds: 10}  # dis has its own test file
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
