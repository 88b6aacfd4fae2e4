# The samples of format 2, besides those in samples.yaml. `keys` go into the data set's entry.
# A sample whose name starts with "log-" is trained on training.csv with a time and a card added.
additive: {algorithm: {name: additive, pairs: 2, cv: 2}}
cwb-steps: {algorithm: {name: cwb, numeric: steps, pairs: 2, n_estimators: 40}}
auto-thorough: {algorithm: {name: auto, effort: thorough}}
formula: {algorithm: cripper, cost: {model: matrix, fn: 0.75 * amount, fp: "max(5, amount / 10)"}}
credit: {algorithm: {name: min-risk, cv: 2, learner: logistic}, cost: {model: credit, line: amount}}
min-risk-vote-share:
  algorithm:
    name: min-risk
    cv: 2
    learner: {class: adacost_bench.MinimumRiskBoostingClassifier, n_estimators: 3}
own-class: {algorithm: {class: sklearn.naive_bayes.GaussianNB}}
log-budget:
  algorithm: {name: cwb, n_estimators: 30}
  keys: {date: time, history: [card], label_delay: 1d}
  budget: {flags: 1, per: day}
