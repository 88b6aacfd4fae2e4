from sklearn.utils.estimator_checks import parametrize_with_checks

from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor


@parametrize_with_checks(
    [
        ComponentwiseRegressor(),
        ComponentwiseClassifier(),
        ComponentwiseRegressor(30, 0.3, "spline", "binary", "separate"),
        ComponentwiseClassifier(30, 0.3, "spline", step="newton"),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)
