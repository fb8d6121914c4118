"""Cactus plots, performance profiles, final gaps and the quality of trees."""

import math
from collections.abc import Callable
from itertools import cycle, product
from typing import NamedTuple

from milp.bench import measures
from milp.bench.measures import charged_seconds, is_solved
from milp.bench.runs import Record
from milp.bench.section import Entries, Section, trial
from milp.results.drawing import printable

# A logarithmic axis has no 0, so smaller gaps are drawn here.
LEAST_PERCENT = 0.01
# In inches.
_WIDTH, _PLOT_HEIGHT, _AXIS_HEIGHT, _LEGEND_LINE = 4.0, 2.3, 0.55, 0.19


class Chart(NamedTuple):
    """For each configuration, the share of its runs whose value is at most x, on a log scale.

    A run that never gets there has the value infinity.
    """

    title: str
    meaning: str
    axis: str
    values: dict[str, list[float]]
    least: float
    most: float
    counts: bool = False


def charts_of(section: Section) -> list[Chart]:
    """Three for the provers and one for the heuristics, less those with nothing to show."""
    provers, limit = section.provers, section.setting.time_limit
    fastest: dict[object, float] = {}
    for run in filter(is_solved, (run for runs in provers.values() for run in runs)):
        fastest[trial(run)] = min(charged_seconds(run), fastest.get(trial(run), math.inf))
    charts = []
    if fastest:
        times = _values(provers, lambda run: charged_seconds(run) if is_solved(run) else None)
        meaning, least = "Runs solved within a time.", min(*fastest.values(), limit / 10)
        charts.append(Chart("Cactus plot", meaning, "seconds", times, least, limit, counts=True))
    if fastest and len(provers) > 1:
        ratios = _values(
            provers, lambda r: charged_seconds(r) / fastest[trial(r)] if is_solved(r) else None
        )
        meaning, most = "Runs solved within a factor of the fastest.", max(_past(ratios), 10)
        charts.append(Chart("Performance profile", meaning, "time ÷ the fastest", ratios, 1, most))
    gaps = _values(provers, lambda run: measures.gap(run.answer.cost, run.answer.bound), 100)
    excesses = _values(section.heuristics, section.references.excess, 100)
    for title, meaning, axis, values in (
        ("Final gaps", "Provers' runs that ended within a gap.", "gap, %", gaps),
        ("Tree quality", "Heuristics' trees within an excess.", "excess, %", excesses),
    ):
        least = max(min((x for xs in values.values() for x in xs), default=0), LEAST_PERCENT)
        if _past(values) > LEAST_PERCENT:
            charts.append(
                Chart(title, meaning, axis, values, least, max(_past(values), 10 * least))
            )
    return charts


def _values(
    entries: Entries, measure: Callable[[Record], float | None], scale: float = 1
) -> dict[str, list[float]]:
    return {
        label: [math.inf if value is None else scale * value for value in map(measure, runs)]
        for label, runs in entries.items()
    }


def _past(values: dict[str, list[float]]) -> float:
    """Where an axis ends, a little after the last step."""
    return 1.5 * max((x for xs in values.values() for x in xs if x < math.inf), default=0)


def drawn(chart: Chart, kind: str) -> bytes:
    """As `svg` or `pdf`. The margins are set here, since an automatic layout triples the time."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, NullLocator

    from milp.io.pictures import PALETTE, rendered

    names = [printable(name, 55) for name in chart.values]
    columns = 2 if max(map(len, names)) <= 24 else 1
    below = _AXIS_HEIGHT + _LEGEND_LINE * math.ceil(len(names) / columns) + 0.1
    height = below + _PLOT_HEIGHT + 0.05
    canvas = Figure((_WIDTH, height))
    axes = canvas.add_axes((0.15, below / height, 0.8, _PLOT_HEIGHT / height))
    least, styles = 10 ** math.floor(math.log10(chart.least)), product(("-", "--", ":"), PALETTE)
    for at, (values, (dashes, colour)) in enumerate(zip(chart.values.values(), cycle(styles))):
        reached = sorted(max(value, least) for value in values if value <= chart.most)
        step = 1 if chart.counts else 100 / len(values)
        heights = [step * count for count in (*range(len(reached) + 1), len(reached))]
        on_top = 3 - at / len(names)
        axes.step(
            [least, *reached, chart.most],
            heights,
            dashes,
            where="post",
            color=colour,
            zorder=on_top,
        )
    top = max(map(len, chart.values.values())) if chart.counts else 100
    axes.set(xscale="log", xlim=(least, chart.most), ylim=(-0.02 * top, 1.03 * top))
    axes.set(xlabel=chart.axis, ylabel="runs solved" if chart.counts else "% of runs")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(color="#dde2e6")
    axes.spines[["top", "right"]].set_visible(False)
    legend = canvas.legend(
        axes.lines, names, loc="lower center", ncols=columns, fontsize=8.5, frameon=False
    )
    for text in legend.texts:
        text.set_parse_math(False)
    return rendered(canvas, kind)
