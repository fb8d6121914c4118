"""Cactus plots, performance profiles and final gaps."""

import math
from itertools import cycle, product
from typing import Any, NamedTuple

from milp.bench import measures
from milp.bench.measures import charged_seconds, is_solved
from milp.bench.section import Section, trial
from milp.io.pictures import PALETTE
from milp.results.drawing import printable

LEAST_GAP = 1e-4


class Chart(NamedTuple):
    """For each configuration, the share of its runs whose value is at most x, on a log scale.

    A run that never gets there has the value infinity.
    """

    title: str
    axis: str
    values: dict[str, list[float]]
    least: float
    most: float
    tick: str = "{x:g}"
    counts: bool = False


def charts_of(section: Section) -> list[Chart]:
    fastest: dict[object, float] = {}
    for run in filter(is_solved, section.records):
        fastest[trial(run)] = min(charged_seconds(run), fastest.get(trial(run), math.inf))
    times, ratios, gaps = {}, {}, {}
    for label, runs in section.entries.items():
        times[label] = [charged_seconds(run) if is_solved(run) else math.inf for run in runs]
        ratios[label] = [
            seconds / fastest.get(trial(run), 1)
            for run, seconds in zip(runs, times[label], strict=True)
        ]
        final = [measures.gap(run.answer.cost, run.answer.bound) for run in runs]
        gaps[label] = [math.inf if gap is None else gap for gap in final]
    limit = section.setting.time_limit
    slowest = max((x for xs in ratios.values() for x in xs if x < math.inf), default=1)
    quickest = min([*fastest.values(), limit / 10])
    charts = [
        Chart("Cactus plot", "seconds to a proof", times, quickest, limit, counts=True),
        Chart("Performance profile", "time ÷ the fastest", ratios, 1, max(1.2 * slowest, 10)),
        Chart("Final gaps", "gap at the end", gaps, LEAST_GAP, 1, "{x:.2%}"),
    ]
    return charts if len(times) > 1 else charts[::2]


def drawn(chart: Chart) -> Any:
    from matplotlib.figure import Figure

    canvas = Figure((4.2, 3.4), layout="constrained")
    axes = canvas.subplots()
    least, styles = 10 ** math.floor(math.log10(chart.least)), product(("-", "--", ":"), PALETTE)
    for values, (dashes, colour) in zip(chart.values.values(), cycle(styles)):
        reached = sorted(max(value, least) for value in values if value <= chart.most)
        step = 1 if chart.counts else 100 / len(values)
        heights = [step * count for count in (*range(len(reached) + 1), len(reached))]
        axes.step([least, *reached, chart.most], heights, dashes, where="post", color=colour)
    axes.set(xscale="log", xlim=(least, chart.most), xlabel=chart.axis)
    axes.set_ylabel("runs solved" if chart.counts else "% of runs")
    axes.xaxis.set_major_formatter(chart.tick)
    for label in axes.legend(axes.lines, [printable(name) for name in chart.values]).texts:
        label.set_parse_math(False)
    return canvas
