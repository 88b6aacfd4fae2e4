# The samples of format 3: what it added, and the learners whose stored form it changed.
# `keys` go into the data set's entry, `top` into the config, and `target` replaces fraud.
# A sample whose name starts with "log-" is trained on training.csv with `time` and `card` added.
# A related table's file lies in this folder.
adacost: {algorithm: adacost}
additive: {algorithm: {name: additive, pairs: 2, cv: 2}}
auto: {algorithm: {name: auto, effort: quick}}
own-class: {algorithm: {class: sklearn.naive_bayes.GaussianNB}}
log-budget:
  algorithm: {name: cwb, n_estimators: 30}
  keys: {date: time, history: [card], label_delay: 1d}
  budget: {flags: 1, per: day}
isotonic: {algorithm: {name: adacost, calibrate: isotonic}}
transformed-threshold:
  algorithm: {name: cripper, before: sklearn.preprocessing.StandardScaler, decide: tuned-threshold}
derive:
  algorithm: {name: cwb, n_estimators: 30}
  keys: {derive: {far: km >= 60 and shop == 'web', kind: "if(age < 30, 'young', shop)"}}
fixed-rules:
  algorithm: {name: fixed-rules, rules: [{when: km >= 60 and shop == 'web'}]}
  top: {overrides: [{name: small, when: amount < 15, action: pass}]}
classes-additive:
  algorithm: {name: additive, pairs: 0, cv: 2}
  cost: {model: random-matrix, draws: 1}
classes-votes: {algorithm: adacost-mr, cost: {model: random-matrix, draws: 1}}
own-class-many:
  algorithm: {class: sklearn.naive_bayes.GaussianNB, decide: min-risk}
  cost: {model: random-matrix, draws: 1}
  top: {segments: [shop]}
log-related:
  algorithm: {name: cwb, n_estimators: 30}
  keys:
    date: time
    label_delay: 1d
    history: {entities: card, categories: shop, measure: km, distinct: shop, windows: [2d, 9d]}
    related:
      cards: {file: cards.csv, key: card}
      logins: {file: logins.csv, key: card, known_at: time, windows: 20d}
log-actions:
  algorithm: {name: additive, pairs: 0, cv: 2}
  keys: {date: time, history: [card], label_delay: 1d}
  cost:
    model: actions
    actions:
      pass: {positive: amount, negative: 0}
      review: 5
      block: {positive: 0, negative: 3 + 0.2 * amount}
  budget: {action: review, flags: 1, per: day, live: true}
