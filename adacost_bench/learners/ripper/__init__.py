"""Cohen's RIPPER for two classes and weighted rows.

`table` encodes the rows once, `rowsets` holds sets of them as bits, `grow` makes one rule from
`histograms`, `length` scores a list of rules, and `induce` is the algorithm itself.
"""

from adacost_bench.learners.ripper.classifier import RipperClassifier

__all__ = ["RipperClassifier"]
