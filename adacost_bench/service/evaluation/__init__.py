"""`evaluate`: a saved model against a later table, and whether to train it again."""

from adacost_bench.service.evaluation.comparison import Rival
from adacost_bench.service.evaluation.folder import check_folder, write
from adacost_bench.service.evaluation.measure import Evaluation, evaluate
from adacost_bench.service.evaluation.tables import terminal

__all__ = ["Evaluation", "Rival", "check_folder", "evaluate", "terminal", "write"]
