# `auto`, `additive` and `min-risk` against AdaCost, on the splits of the paper's Table 2.
name: rivals
seed: 0
datasets: [hypothyroid, boolean, dis, crx, breast-cancer, wpbc]
cost: {model: ratio, ratio: [2, 3, 4, 5, 6, 7, 8, 9]}
split: {kind: cv, folds: 10}
rounds: 50
algorithms: [auto, additive, min-risk, adacost]
