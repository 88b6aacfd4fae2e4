"""An evaluation's figures."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.lines import Line2D

from adacost_bench.formatting.style import GREY, look
from adacost_bench.model.records import Outcomes
from adacost_bench.report.figures import curves
from adacost_bench.report.figures.panels import Drawing
from adacost_bench.report.figures.sheet import Sheet
from adacost_bench.report.findings import Findings
from adacost_bench.service.evaluation.measure import Evaluation

_EXPECTED: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}
_SHARES: dict[str, Callable[[Outcomes], tuple[float | None, float | None]]] = {
    "Savings (%)": lambda it: (it.savings, 1),
    "Rows flagged (%)": lambda it: (it.flags, it.rows),
    "Rows that are positive (%)": lambda it: (it.positives, it.rows),
    "Precision (%)": lambda it: (it.true_flags, it.flags),
    "Recall (%)": lambda it: (it.true_flags, it.positives),
    "Positives over predicted (%)": lambda it: (it.positives, it.predicted_positives),
}


def drawings(found: Evaluation) -> Iterator[Drawing]:
    if found.over_time and len(found.over_time) > 1:
        yield _over_time(found)
    if found.run is not None and found.outcomes is not None:
        yield from filter(None, [curves.calibration(Findings(found.run))])


def _over_time(found: Evaluation) -> Drawing:
    assert found.over_time
    starts, periods = list(found.over_time), found.over_time.values()
    shares = {name: [_percent(share, it) for it in periods] for name, share in _SHARES.items()}
    shares = {name: values for name, values in shares.items() if not np.isnan(values).all()}
    expected = found.model.evidence.expectation
    legend = [Line2D([], [], label="This table", **look(0))]
    legend += [Line2D([], [], label="Expected from training", **_EXPECTED)] * bool(expected)
    sheet = Sheet(f"The model by {found.period}", len(shares), 1.3, legend, left=0.45)
    for panel, (name, values) in zip(sheet.panels, shares.items(), strict=True):
        panel.plot(starts, values, **look(0), markersize=2.5)
        if expected:
            panel.axhline(_percent(_SHARES[name], expected), **_EXPECTED)
        panel.update_datalim([(panel.dataLim.x0, 0)])  # From 0, so that noise looks small.
        panel.autoscale_view()
        panel.set_title(name)
        locator = AutoDateLocator(minticks=2, maxticks=5)
        panel.xaxis.set_major_locator(locator)
        panel.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))
    return Drawing(
        sheet.figure, f"Each {found.period}'s labelled rows. The table below has the figures."
    )


def _percent(share: Callable[[Outcomes], tuple[float | None, float | None]], of: Outcomes) -> float:
    part, whole = share(of)
    return 100 * part / whole if part is not None and whole else np.nan
