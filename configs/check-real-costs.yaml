# For `make check`: one split and ten rounds on the five sets of real-costs, which are downloads.
name: check-real-costs
datasets: [german, tv-churn, bank, pakdd, gmsc]
split: {kind: holdout, test: 0.25}
rounds: 10
algorithms:
  - cripper
  - adaboost
  - adacost
  - {name: adacost, label: adacost-search, alpha: search}
