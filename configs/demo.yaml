# A slice of the paper's Table 2 that needs no download and takes under a minute.
name: demo
seed: 0
datasets: [hypothyroid, crx, breast-cancer]
cost: {model: ratio, ratio: [2, 5, 9]}
split: {kind: cv, folds: 10}
rounds: 50
algorithms:
  - cripper
  # Our repair: both boosters estimate α, and skip a hypothesis whose α is negative.
  - {name: adaboost, label: adaboost-estimate, alpha: estimate}
  - adacost
  # As published: both search for α, and reverse such a hypothesis.
  - {name: adaboost, label: adaboost-published, negative_alpha: reverse}
  - {name: adacost, label: adacost-published, alpha: search, negative_alpha: reverse}
