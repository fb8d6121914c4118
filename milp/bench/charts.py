"""Cactus plots, performance profiles and final gaps, as SVG that needs no script or library."""

import math
from collections.abc import Callable, Iterator
from html import escape
from itertools import cycle, product
from typing import NamedTuple

from milp.bench import measures
from milp.bench.measures import charged_seconds, is_solved
from milp.bench.section import Section, trial

WIDTH, HEIGHT = 380, 280
LEFT, RIGHT, TOP, BOTTOM = 50, 360, 10, 236
LEAST_GAP = 1e-4
# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_DASHES = ("none", "7 3", "2 3")


class Chart(NamedTuple):
    """For each configuration, the share of its runs whose value is at most x, on a log scale.

    A run that never gets there has the value infinity.
    """

    title: str
    axis: str
    values: dict[str, list[float]]
    least: float
    most: float
    tick: Callable[[float], str] = "{:g}".format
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
        Chart("Final gaps", "gap at the end", gaps, LEAST_GAP, 1, lambda x: f"{100 * x:g}%"),
    ]
    return charts if len(times) > 1 else charts[::2]


def strokes() -> Iterator[str]:
    """SVG attributes for each configuration in turn."""
    for dashes, colour in cycle(product(_DASHES, _COLOURS)):
        yield f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'


def as_svg(chart: Chart) -> str:
    low, high = math.floor(math.log10(chart.least)), math.log10(chart.most)
    most_runs = max(map(len, chart.values.values()))

    def x_of(value: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(max(value, 10**low)) - low) / (high - low)

    parts = list(_rows(most_runs if chart.counts else None))
    for power in range(low, math.floor(high) + 1):
        x = x_of(10.0**power)
        parts.append(f'<path class="grid" d="M{x:.1f} {TOP}V{BOTTOM}"/>')
        parts.append(_text(x, BOTTOM + 17, chart.tick(10.0**power)))
    parts.append(_text((LEFT + RIGHT) / 2, HEIGHT - 6, chart.axis))
    curves = []
    for (label, values), stroke in zip(chart.values.items(), strokes(), strict=False):
        whole = most_runs if chart.counts else len(values)
        reached = sorted(value for value in values if value <= chart.most)
        steps = "".join(f"H{x_of(x):.1f}V{_y_of(i / whole):.1f}" for i, x in enumerate(reached, 1))
        title = f"<title>{escape(label)}</title>"
        curves.append(f'<path {stroke} d="M{LEFT} {BOTTOM}{steps}H{RIGHT}">{title}</path>')
    # The first configuration is drawn on top.
    body = "".join(parts + curves[::-1])
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{chart.title}">{body}</svg>'


def _rows(count: int | None) -> Iterator[str]:
    """The vertical axis, up to `count` runs or to 100%."""
    whole = count or 100
    step = next(s * 10**p for p in range(9) for s in (1, 2, 5) if whole <= 6 * s * 10**p)
    for value in range(0, whole + 1, step):
        y = _y_of(value / whole)
        yield f'<path class="grid" d="M{LEFT} {y:.1f}H{RIGHT}"/>'
        yield _text(LEFT - 6, y + 4, str(value), "end")
    name = "runs solved" if count else "% of runs"
    yield f'<g transform="rotate(-90)">{_text(-(TOP + BOTTOM) / 2, 12, name)}</g>'


def _y_of(share: float) -> float:
    return BOTTOM - (BOTTOM - TOP) * share


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{words}</text>'
