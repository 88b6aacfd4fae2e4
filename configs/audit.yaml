# What the paper leaves open, at three of its eight ratios.
name: audit
seed: 0
datasets:
  - hypothyroid
  - boolean
  - dis
  - crx
  - breast-cancer
  # Time gives the outcome away. audit-seeds has wpbc both with and without it.
  - {name: wpbc, label: wpbc-no-time, drop: [Time]}
cost: {model: ratio, ratio: [2, 5, 9]}
split: {kind: cv, folds: 10}
rounds: 50
algorithms:
  - cripper
  - adaboost
  - adacost
  # The other choice of α, and the other way with a negative one.
  - {name: adaboost, label: adaboost-estimate, alpha: estimate}
  - {name: adacost, label: adacost-search, alpha: search}
  - {name: adacost, label: adacost-reverse, negative_alpha: reverse}
  - {name: adaboost, label: adaboost-published, negative_alpha: reverse}
  - {name: adacost, label: adacost-published, alpha: search, negative_alpha: reverse}
  # As published, but with α chosen without β, as the figures of §2.4 suggest.
  - {name: adacost-plain-alpha, negative_alpha: reverse}
  # The control, and the related boosters.
  - bagging
  - adacost-outside
  - adauboost
  - ting-zheng-vote
  - ting-zheng-weights
  - csb2
  - adac1
  - adac2
  - adac3
