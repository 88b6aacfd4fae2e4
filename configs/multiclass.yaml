# The paper's §2.5, which it never measures, under Domingos's random cost matrices.
name: multiclass
seed: 0
datasets: [iris, wine, digits]
cost: {model: random-matrix, draws: 5}
split: {kind: cv, folds: 5}
rounds: 30
algorithms:
  - adacost-mh
  - adaboost-mh
  - adacost-mr
  - adaboost-mr
  # Probabilities, and then the answer of least expected cost.
  - {name: adaboost-mh, label: adaboost-mh-calibrated, calibrate: sigmoid}
  - {name: min-risk, label: min-risk-logistic, learner: logistic}
