from adacost_bench.learners.minimum_risk import MinimumRiskClassifier


class AutoClassifier(MinimumRiskClassifier):
    def __init__(self, n_estimators=50, pos_label=None, random_state=0):
        super().__init__(None, 5, pos_label, random_state)
        self.n_estimators = n_estimators
