"""A trained model with its columns and cost model, and the JSON file that holds it.

`model` says what is kept and `file` reads and writes it. `codec` turns our own types into JSON,
`embedded` hands any others to skops, and `soundness` checks what was read before it is used.
"""

from adacost_bench.model.records import Evidence, Origin, RuleEvidence
from adacost_bench.model_file.file import FORMAT_VERSION, is_model_file, load, save
from adacost_bench.model_file.model import Model

__all__ = [
    "FORMAT_VERSION",
    "Evidence",
    "Model",
    "Origin",
    "RuleEvidence",
    "is_model_file",
    "load",
    "save",
]
