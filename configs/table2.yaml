# The paper's Table 2 and Figure 2.
name: table2
seed: 0
datasets: [hypothyroid, boolean, dis, crx, breast-cancer, wpbc]
cost: {model: ratio, ratio: [2, 3, 4, 5, 6, 7, 8, 9]}
split: {kind: cv, folds: 10}  # dis has its own test file
rounds: 50
algorithms:
  - cripper
  - adaboost
  - adacost
  # adaboost searches for α and adacost estimates it. These two make matched pairs.
  - {name: adacost, label: adacost-search, alpha: search}
  - {name: adaboost, label: adaboost-estimate, alpha: estimate}
