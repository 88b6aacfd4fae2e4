"""Keeps a saved model from being written over by another command's output."""

from pathlib import Path

from adacost_bench import model_file
from adacost_bench.base.destination import writing
from adacost_bench.base.errors import InputError


def refuse_model_file(out: Path) -> None:
    with writing(out):
        if out.is_file() and model_file.is_model_file(out):
            problem = "This is a model file, so it is left alone."
            raise InputError(problem, "Give --out another name.", str(out))
