"""A user's subclass, which two of these samples name. In training it fixed what `auto` chose."""

from adacost_bench import AutoClassifier


class FixedChoice(AutoClassifier):
    pass
