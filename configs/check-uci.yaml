# For `make check`: Table 2's own cells on the UCI sets that ship with the package.
name: check-uci
datasets: [hypothyroid, crx, breast-cancer, wpbc]
cost: {model: ratio, ratio: [2, 5, 9]}
algorithms:
  - cripper
  - adaboost
  - adacost
  - {name: adacost, label: adacost-search, alpha: search}
