# For `make check`: the learners that choose for themselves, which must do so alike everywhere.
name: check-auto
datasets: [hypothyroid, crx]
cost: {model: ratio, ratio: [2, 9]}
split: {kind: cv, folds: 3}
algorithms: [auto, additive]
