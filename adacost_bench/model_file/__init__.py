"""The JSON file that holds a `Model`.

`file` reads and writes it. `codec` turns stored types into JSON, `types` finds them and checks
their fields, `embedded` hands a user's own classes to skops, and `format_1` reads older files.
"""

from adacost_bench.model_file.file import FORMAT_VERSION, is_model_file, load, save

load_model = load

__all__ = ["FORMAT_VERSION", "is_model_file", "load", "load_model", "save"]
