"""A component-wise model as text and figures."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.base import is_classifier

from adacost_bench.base.arrays import Floats
from adacost_bench.formatting.style import GREY, PAGE_WIDTH, look, plain, styled
from adacost_bench.learners.componentwise.base import ComponentwiseBoosting
from adacost_bench.scorers.componentwise import ComponentwiseScorer
from adacost_bench.scorers.terms import Curve, Levels, Line, Numeric, Term

_MOST_DRAWN = 60  # Features, and learners in the trace.
_PANELS_A_PAGE = 12
_LEVELS_LISTED, _LEVELS_DRAWN, _LEVEL_PATHS = 20, 12, 6


@dataclass(frozen=True, eq=False)
class _Part:
    """A term that was selected, with its final coefficients."""

    index: int
    term: Term
    theta: Floats
    importance: float  # A column with missing values has two parts, which share its importance.

    def largest_levels(self, most: int) -> np.ndarray:
        """The levels whose effects are furthest from zero, from the highest effect down."""
        largest = np.argsort(-np.abs(self.theta), kind="stable")[:most]
        largest = largest[self.theta[largest] != 0]
        return largest[np.argsort(-self.theta[largest], kind="stable")]


def describe(model: ComponentwiseBoosting) -> str:
    """A fitted estimator in words."""
    return describe_scorer(model.scorer(), _unit(model))


def figures(model: ComponentwiseBoosting) -> dict[str, Figure]:
    """A fitted estimator's figures, by name."""
    return scorer_figures(model.scorer(), _unit(model))


def describe_scorer(scorer: ComponentwiseScorer, unit: str) -> str:
    """The intercept, then each feature's importance and effect, the most important first."""
    chosen = f" (chosen by {scorer.stopping})" if len(scorer.validation_risks) else ""
    lines = [
        f"Component-wise boosting: {scorer.iterations} iterations{chosen}"
        f" at rate {scorer.learning_rate:g}.",
        f"The training risk fell from {scorer.risks[0]:.6g} to {scorer.risks[-1]:.6g}.",
        f"The {unit} is the intercept plus one effect for each feature.",
        "",
        f"Intercept: {scorer.path.intercept(scorer.iterations):.6g}",
    ]
    importances = scorer.importances()
    parts_of: dict[int, list[_Part]] = {}
    for part in _parts(scorer):
        parts_of.setdefault(part.term.column, []).append(part)
    for column, parts in parts_of.items():
        name, importance = scorer.columns.names[column], importances[column]
        lines += ["", f"{_printable(name)} (importance {importance:.1%})"]
        lines += [f"  {line}" for part in parts for line in _effect_in_words(part)]
    if unused := [n for column, n in enumerate(scorer.columns.names) if column not in parts_of]:
        lines += ["", f"Never selected: {', '.join(map(_printable, unused))}"]
    return "\n".join(lines)


def scorer_figures(scorer: ComponentwiseScorer, unit: str) -> dict[str, Figure]:
    """`selection`, `risk`, `paths` and `effects`. Further pages are `paths-2` and so on."""
    with styled():
        drawn = {"selection": _selection(scorer)} if scorer.iterations else {}
        drawn["risk"] = _risk(scorer)
        drawn.update(_pages(scorer, "paths", "Coefficient paths", _draw_path))
        title = f"Effects on the {plain(unit, 50)} as they grow"
        drawn.update(_pages(scorer, "effects", title, _draw_effect))
    return drawn


def _parts(scorer: ComponentwiseScorer) -> list[_Part]:
    terms, thetas = scorer.path.terms, scorer.path.thetas(scorer.iterations)
    falls = scorer.path.falls(scorer.risks)
    shares = (falls / (falls.sum() or 1.0)).tolist()
    parts = map(_Part, range(len(terms)), terms, thetas, shares)
    used = [part for part in parts if part.term.column >= 0 and part.theta.any()]
    importances = scorer.importances()
    return sorted(used, key=lambda part: -importances[part.term.column])


def _unit(model: ComponentwiseBoosting) -> str:
    if not is_classifier(model):
        return "prediction"
    return f"log-odds of class {_printable(str(model.classes_[-1]))}"


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def _effect_in_words(part: _Part) -> Iterator[str]:
    term, theta = part.term, part.theta
    if isinstance(term, Line):
        yield (
            f"{term.in_own_units(theta)[-1]:+.6g} times its value"
            f" (trained on {term.breaks[0]:.6g} to {term.breaks[-1]:.6g}, mean {term.mean:.6g})"
        )
    elif isinstance(term, Curve):
        values = _along(term, 8)
        for value, effect in zip(values, _numeric_effect(term, theta, values), strict=True):
            yield f"{effect:<+11.4g} at {value:.6g}"
    elif isinstance(term, Levels):
        listed = part.largest_levels(_LEVELS_LISTED)
        for level in listed:
            yield f"{theta[level]:<+11.4g} if {_printable(term.labels[level])}"
        if len(rest := np.delete(theta, listed)) and rest.any():
            yield f"{rest.min():+.4g} to {rest.max():+.4g} for {len(rest)} more categories"
        elif len(rest):
            yield f"{0:<11} otherwise"
    else:
        yield f"{theta[0]:<+11.4g} if missing, on top of the effect at the mean"


def _along(term: Numeric, count: int) -> Floats:
    """Values across the training range, as dense as the knots are."""
    places = np.arange(len(term.breaks))
    return np.interp(np.linspace(0, places[-1], count), places, term.breaks)


def _numeric_effect(term: Numeric, theta: Floats, values: Floats) -> Floats:
    """A line is drawn through zero at the mean, since its constant is the intercept's."""
    return term.evaluate(term.positions(values), theta) - theta[0] * isinstance(term, Line)


def _selection(scorer: ComponentwiseScorer) -> Figure:
    counts = Counter(scorer.path.selected())
    shown = dict(counts.most_common(_MOST_DRAWN))
    names = [name for name in counts if name in shown]  # In order of entry.
    figure = Figure((PAGE_WIDTH, 1.0 + 0.16 * len(names)), layout="constrained")
    axes, selected = figure.subplots(), np.array(scorer.path.selected(), dtype=object)
    iterations = [np.flatnonzero(selected == name) + 1 for name in names]
    axes.eventplot(iterations, lineoffsets=range(len(names)), linelengths=0.7, linewidths=1.2)
    axes.set_yticks(range(len(names)), [f"{plain(name, 32)} ({counts[name]})" for name in names])
    axes.set(xlabel="Iteration", ylim=(len(names) - 0.4, -0.6))
    axes.xaxis.set_major_locator(_ticks(8, whole=True))
    axes.grid(axis="y")
    some = f": the {len(names)} most frequent of {len(counts)}" if len(counts) > len(names) else ""
    figure.suptitle(f"When each learner was selected (and how often){some}")
    return figure


def _risk(scorer: ComponentwiseScorer) -> Figure:
    loss = "log loss" if scorer.classifies else "squared error"
    curves = {f"Training risk (sum of {loss})": scorer.risks}
    if len(scorer.validation_risks):
        curves[f"Held-out risk (mean {loss})"] = scorer.validation_risks
    figure = Figure((PAGE_WIDTH, 2.6), layout="constrained")
    for place, (title, risks) in enumerate(curves.items(), start=1):
        axes = figure.add_subplot(1, len(curves), place, title=title, xlabel="Iteration")
        axes.plot(risks, marker="o", markevery=[scorer.iterations])
        axes.xaxis.set_major_locator(_ticks(8, whole=True))
        axes.grid(axis="y")
    if len(curves) > 1:
        axes.axvline(scorer.iterations, color=GREY, linestyle=":", label="Chosen")
        axes.legend()
    return figure


def _pages(
    scorer: ComponentwiseScorer,
    name: str,
    title: str,
    draw: Callable[[Axes, ComponentwiseScorer, _Part], None],
) -> Iterator[tuple[str, Figure]]:
    parts = _parts(scorer)
    for page, start in enumerate(range(0, min(len(parts), _MOST_DRAWN), _PANELS_A_PAGE), start=1):
        own = parts[start : start + _PANELS_A_PAGE]
        across = min(len(own), 2 if len(parts) <= 6 else 3)
        down = ceil(len(own) / across)
        figure = Figure((PAGE_WIDTH, 0.6 + 2.0 * down), layout="constrained")
        for place, part in enumerate(own, start=1):
            axes = figure.add_subplot(down, across, place)
            axes.set_title(f"{plain(part.term.name, 54 // across)} ({part.importance:.1%})", size=8)
            draw(axes, scorer, part)
        which = f", {start + 1} to {start + len(own)} of {len(parts)}" if own != parts else ""
        figure.suptitle(f"{title}{which} (importance in brackets)")
        if draw is _draw_effect:
            handles, labels = figure.axes[0].get_legend_handles_labels()
            figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))
        yield name if page == 1 else f"{name}-{page}", figure


def _draw_path(axes: Axes, scorer: ComponentwiseScorer, part: _Part) -> None:
    term = part.term
    if isinstance(term, Levels):
        levels = part.largest_levels(_LEVEL_PATHS)
        labels = [plain(term.labels[level], 12) for level in levels]
        some = f", top {len(levels)}" if len(levels) < np.count_nonzero(part.theta) else ""
        paths, meaning = _history(scorer, part, lambda theta: theta[levels]), f"Effect{some}"
    elif isinstance(term, Curve):
        values = _along(term, 4)
        labels, meaning = [f"at {value:.4g}" for value in values], "Effect"
        paths = _history(scorer, part, lambda theta: _numeric_effect(term, theta, values))
    else:
        labels, meaning = [], "Slope" if isinstance(term, Line) else "Effect"
        paths = _history(scorer, part, lambda theta: term.in_own_units(theta)[-1:])
    axes.axhline(0, color=GREY, linewidth=0.5)
    lines = [
        axes.plot(path, **look(index), markevery=[-1])[0] for index, path in enumerate(paths.T)
    ]
    axes.set(xlabel="Iteration", ylabel=meaning)
    axes.xaxis.set_major_locator(_ticks(5, whole=True))
    if labels:  # In a band of its own, above the paths.
        low, high = axes.get_ylim()
        axes.set_ylim(low, high + (high - low) * 0.16 * ceil(len(labels) / 2))
        axes.legend(
            lines, labels, loc="upper left", ncols=2, fontsize=6, borderaxespad=0, columnspacing=1
        )


def _history(scorer: ComponentwiseScorer, part: _Part, read: Callable[[Floats], Floats]) -> Floats:
    """What `read` makes of the part's coefficients at iterations 0, 1, 2 and so on."""
    theta = np.zeros(part.term.size)
    rows = [np.array(read(theta))]
    for step in scorer.path.steps:
        rows.append(np.array(read(step.add_to(theta))) if step.term == part.index else rows[-1])
    return np.array(rows)


def _draw_effect(axes: Axes, scorer: ComponentwiseScorer, part: _Part) -> None:
    term = part.term
    if isinstance(term, Numeric):
        values = _along(term, 200)
        effects = _history(scorer, part, lambda theta: _numeric_effect(term, theta, values))
        for iteration, style in _stages(scorer):
            axes.plot(values, effects[iteration], **style, markevery=[0, -1])
        axes.axhline(0, color=GREY, linewidth=0.5, zorder=0)
        axes.xaxis.set_major_locator(_ticks(4))
        _spread_long_tail(axes, term)
        return
    levels = part.largest_levels(_LEVELS_DRAWN)
    labels = term.labels if isinstance(term, Levels) else ("missing",)
    effects = _history(scorer, part, lambda theta: theta[levels])
    for iteration, style in _stages(scorer):
        style["linestyle"] = ""
        axes.plot(effects[iteration], range(len(levels)), **style)
    axes.axvline(0, color=GREY, linewidth=0.5, zorder=0)
    axes.set_yticks(range(len(levels)), [plain(labels[level], 12) for level in levels])
    axes.set_ylim(len(levels) - 0.5, -0.5)
    axes.xaxis.set_major_locator(_ticks(4))
    axes.grid(axis="y")
    if len(levels) < (used := np.count_nonzero(part.theta)):
        axes.set_xlabel(f"The {len(levels)} largest of {used:,}")


def _spread_long_tail(axes: Axes, term: Numeric) -> None:
    """Where the knots are quantiles, the axis follows them, or the curve would hug one edge."""
    widths = np.diff(term.breaks)
    if widths.max() > 2 * widths.min():
        places, ticks = np.arange(len(term.breaks)), _along(term, 4)
        scale = term.positions, lambda position: np.interp(position, places, term.breaks)
        axes.set_xscale("function", functions=scale)
        axes.set_xticks(ticks, [f"{tick:.3g}" for tick in ticks])
        axes.set(xlim=ticks[[0, -1]], xlabel="Quantile scale")


def _stages(scorer: ComponentwiseScorer) -> Iterator[tuple[int, dict]]:
    """A few iterations up to the last, drawn ever darker."""
    iterations = sorted({ceil(scorer.iterations * share) for share in (0.1, 0.25, 0.5, 1)})
    for age, iteration in reversed(list(enumerate(reversed(iterations)))):
        colour = colormaps["Blues"](1 - 0.19 * age)
        yield iteration, look(age) | {"color": colour, "label": f"Iteration {iteration}"}


def _ticks(most: int, whole: bool = False) -> MaxNLocator:
    return MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)
