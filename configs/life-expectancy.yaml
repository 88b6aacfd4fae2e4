# The example of the lecture on component-wise boosting, scored by 10-fold cross-validation.
# Country is one unpenalised learner; Year, BMI and Adult.Mortality each get a line.
name: life-expectancy
datasets: life-expectancy
cost: {model: squared-error}
algorithms:
  - {name: cwb, n_estimators: 150, learning_rate: 0.05}
