"""Draws the rate and the p99 against the number of clients."""

import math
from collections.abc import Callable, Iterator, Sequence
from html import escape

from .findings import Curve
from .measurement import Spread

WIDTH, HEIGHT = 760, 380
TOP, BOTTOM = 80, 300
PANEL_WIDTH, INSET = 290, 14
RATE_LEFT, P99_LEFT = 70, 445
COLOURS = ("#2b7bd6", "#6e7781")

STYLE = """
text { font: 13px system-ui, sans-serif; fill: #24292f }
.title { font-size: 15px; font-weight: 600 } .note { fill: #656d76 }
.grid { stroke: #d8dee4 } polyline { fill: none; stroke-width: 2 }
"""


def _even_ticks(most: float) -> list[float]:
    unit = 10 ** math.floor(math.log10(most / 5))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each * 5 >= most)
    return [step * number for number in range(math.ceil(most / step) + 1)]


def _tenfold_ticks(least: float, most: float) -> list[float]:
    return [10 ** power for power in range(math.floor(math.log10(least)),
                                           math.floor(math.log10(most)) + 2)]


def _panel(title: str, left: int, series: Sequence[dict[int, Spread]], ticks: Sequence[float],
           scale: Callable[[float], float]) -> Iterator[str]:
    counts = sorted({clients for points in series for clients in points})

    def x(clients: int) -> float:
        share = math.log(clients / counts[0]) / math.log(counts[-1] / counts[0])
        return round(left + INSET + share * (PANEL_WIDTH - 2 * INSET), 1)

    def y(value: float) -> float:
        share = (scale(value) - scale(ticks[0])) / (scale(ticks[-1]) - scale(ticks[0]))
        return round(BOTTOM - share * (BOTTOM - TOP), 1)

    yield f'<text class="title" x="{left}" y="{TOP - 16}">{title}</text>'
    for tick in ticks:
        yield (f'<path class="grid" d="M{left} {y(tick)}h{PANEL_WIDTH}"/>'
               f'<text x="{left - 6}" y="{y(tick) + 4:.1f}" text-anchor="end">{tick:,g}</text>')
    for clients in counts:
        yield f'<text x="{x(clients)}" y="{BOTTOM + 18}" text-anchor="middle">{clients}</text>'
    yield (f'<text class="note" x="{left + PANEL_WIDTH // 2}" y="{BOTTOM + 38}"'
           ' text-anchor="middle">clients</text>')
    for points, colour in zip(series, COLOURS):
        medians = " ".join(f"{x(clients)},{y(each.median)}" for clients, each in points.items())
        yield f'<g stroke="{colour}" fill="{colour}"><polyline points="{medians}"/>'
        for clients, each in points.items():
            yield (f'<circle cx="{x(clients)}" cy="{y(each.median)}" r="3"/>'
                   f'<path d="M{x(clients)} {y(each.least)}V{y(each.most)}"/>')
        yield "</g>"


def draw(curves: Sequence[Curve], caption: str) -> str:
    rates, p99s = [each.rates for each in curves], [each.p99s_ms for each in curves]
    all_p99s = [each for points in p99s for each in points.values()]
    shapes = [
        *(f'<circle cx="{22 + 110 * place}" cy="24" r="5" fill="{colour}"/>'
          f'<text x="{33 + 110 * place}" y="28">{escape(curve.name)}</text>'
          for place, (curve, colour) in enumerate(zip(curves, COLOURS))),
        f'<text class="note" x="{WIDTH - 25}" y="28" text-anchor="end">One-line orders: the median'
        ' and the range of the rounds</text>',
        *_panel("Orders a second", RATE_LEFT, rates,
                _even_ticks(max(each.most for points in rates for each in points.values())), float),
        *_panel("p99 in ms", P99_LEFT, p99s,
                _tenfold_ticks(min(each.least for each in all_p99s),
                               max(each.most for each in all_p99s)), math.log),
        f'<text class="note" x="16" y="{HEIGHT - 14}">{escape(caption)}</text>']
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
        ' role="img" aria-label="Orders a second and p99, by the number of clients">',
        f"<style>{STYLE}</style>", '<rect width="100%" height="100%" fill="#fff"/>', *shapes,
        "</svg>\n"])
