import pickle

import pytest
import yaml
from pydantic import BaseModel

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError


class Options(BaseModel):
    delay: Duration


@pytest.mark.parametrize(
    ("text", "seconds", "words"),
    [
        ("7d", 604_800, "7 days"),
        ("2w", 1_209_600, "14 days"),
        ("36h", 129_600, "36 hours"),
        ("24H", 86_400, "1 day"),
        ("90min", 5_400, "90 minutes"),
        ("30s", 30, "30 seconds"),
        ("3 days", 259_200, "3 days"),
        ("0", 0, "0 days"),
    ],
)
def test_a_duration_has_its_length_and_dumps_as_typed(text, seconds, words):
    options = pickle.loads(pickle.dumps(Options(delay=text)))
    assert (options.delay.seconds, options.delay.words) == (seconds, words)
    assert yaml.safe_load(yaml.safe_dump(options.model_dump())) == {"delay": text}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (7, "a whole number and a unit"),
        ("1.5d", "a whole number and a unit"),
        ("-1d", "a whole number and a unit"),
        ("5ms", "a whole number and a unit"),
        ("1m", "Minutes are min"),
        ("2 months", "write days"),
        ("99999w", "36500d or less"),
    ],
)
def test_what_is_no_duration_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        Duration(given)
