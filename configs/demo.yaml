# A slice of the paper's Table 2 that needs no download and takes under a minute.
name: demo
seed: 0
datasets: [hypothyroid, crx, breast-cancer]
cost: {model: ratio, ratio: [2, 5, 9]}
split: {kind: cv, folds: 10}
rounds: 50
algorithms: [cripper, adaboost, adacost]
