"""The names under which the model file's table of types knows the terms."""

from adacost_bench.scorers.terms import MISSING, Curve, Gap, Levels, Line, Numeric, Term

__all__ = ["MISSING", "Curve", "Gap", "Levels", "Line", "Numeric", "Term"]
