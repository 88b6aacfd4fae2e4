import pytest
from pydantic import ValidationError

from adacost_bench.datasets.feature_options import HistoryOptions


@pytest.mark.parametrize("given", ["card", ["card"], {"entities": "card"}])
def test_the_short_forms_get_the_default_windows(given):
    dumped = HistoryOptions.model_validate(given).model_dump(
        mode="json", include={"entities", "windows"}
    )
    assert dumped == {"entities": ["card"], "windows": ["1d", "7d", "30d"]}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (True, "must name id columns"),
        ([], "names 0 id columns"),
        (list("abcdefg"), "from 1 to 6"),
        (["card", "card"], "twice"),
        ({"entities": "card", "windows": []}, "0 windows"),
        ({"entities": "card", "windows": ["0d"]}, "no length"),
        ({"entities": "card", "windows": ["1w", "7d"]}, "same length"),
    ],
)
def test_bad_options_are_refused(given, message):
    with pytest.raises(ValidationError, match=message):
        HistoryOptions.model_validate(given)
