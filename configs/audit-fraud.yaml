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
  - {name: adaboost, label: adaboost-uniform, start: uniform}
  - {name: adacost, label: adacost-uniform, start: uniform}
  - bagging
  - min-risk
  - auto
