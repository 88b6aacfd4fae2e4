# For `make check`: Table 2's own cells on dis, which is a download.
name: check-dis
datasets: [dis]
cost: {model: ratio, ratio: [2, 5, 9]}
algorithms:
  - cripper
  - adaboost
  - adacost
  - {name: adacost, label: adacost-search, alpha: search}
