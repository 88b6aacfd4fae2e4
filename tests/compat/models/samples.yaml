# What each stored sample was trained with, on training.csv. A sample's answers are for rows.csv.
# `cost` defaults to the fraud model at overhead 10, and `target` to fraud.
cripper: {algorithm: cripper, cost: {model: ratio, ratio: 3}}
wittgenstein: {algorithm: {name: cripper, learner: wittgenstein}}
adaboost: {algorithm: adaboost, cost: {model: matrix, fn: amount, fp: 8, tp: 2}}
adacost: {algorithm: adacost}
adacost-outside: {algorithm: adacost-outside}
adauboost: {algorithm: adauboost}
ting-zheng-vote: {algorithm: ting-zheng-vote}
ting-zheng-weights: {algorithm: ting-zheng-weights}
csb2: {algorithm: csb2}
adac1: {algorithm: adac1}
adac2: {algorithm: adac2}
adac3: {algorithm: adac3}
bagging: {algorithm: bagging}
flag-none: {algorithm: flag-none}
flag-all: {algorithm: flag-all}
cwb-lines: {algorithm: {name: cwb, categorical: binary, intercept: separate, n_estimators: 30}}
cwb-splines: {algorithm: {name: cwb, numeric: spline, n_estimators: 12}}
cwb-regression:
  {algorithm: {name: cwb, n_estimators: 20}, cost: {model: squared-error}, target: km}
boosted-wittgenstein: {algorithm: {name: adaboost, rounds: 2, learner: wittgenstein}}
boosted-stump: {algorithm: {name: adaboost, learner: stump}}
boosted-logistic: {algorithm: {name: adaboost, rounds: 2, learner: logistic}}
boosted-hist-gradient-boosting:
  {algorithm: {name: adaboost, rounds: 2, learner: {name: hist-gradient-boosting, max_iter: 3}}}
boosted-random-forest:
  {algorithm: {name: adaboost, rounds: 2, learner: {name: random-forest, n_estimators: 3}}}
boosted-adaboost: {algorithm: {name: adaboost, rounds: 2, learner: {name: adaboost, n_estimators: 2}}}
boosted-cwb: {algorithm: {name: adaboost, rounds: 2, learner: {name: cwb, n_estimators: 5}}}
min-risk-ripper: {algorithm: {name: min-risk, cv: 2, learner: ripper}}
min-risk-wittgenstein: {algorithm: {name: min-risk, cv: 2, learner: wittgenstein}}
min-risk-stump: {algorithm: {name: min-risk, cv: 2, learner: stump}}
min-risk-logistic: {algorithm: {name: min-risk, cv: 2, learner: logistic}}
min-risk-hist-gradient-boosting:
  {algorithm: {name: min-risk, cv: 2, learner: {name: hist-gradient-boosting, max_iter: 8}}}
min-risk-random-forest:
  {algorithm: {name: min-risk, cv: 2, learner: {name: random-forest, n_estimators: 4}}}
min-risk-adaboost: {algorithm: {name: min-risk, cv: 2, learner: {name: adaboost, n_estimators: 3}}}
min-risk-adacost:
  algorithm: {name: min-risk, cv: 2, learner: {class: adacost_bench.AdaCostClassifier, n_estimators: 3}}
min-risk-cwb: {algorithm: {name: min-risk, cv: 2, learner: {name: cwb, n_estimators: 10}}}
auto: {algorithm: auto}
min-risk-neighbours:
  {algorithm: {name: min-risk, cv: 2, learner: sklearn.neighbors.KNeighborsClassifier}}
boosted-bayes: {algorithm: {name: adaboost, rounds: 2, learner: sklearn.naive_bayes.GaussianNB}}
