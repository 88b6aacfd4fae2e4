# For `make check`: a small synthetic fraud experiment.
name: check-fraud
datasets: [{name: synthetic-fraud, rows: 8000, months: 5}]
cost: {model: fraud, overhead: [60, 90]}
split: {kind: month-pairs, gap: 2}
algorithms: [cripper, adaboost, adacost]
