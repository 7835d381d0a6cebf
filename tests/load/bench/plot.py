"""Draws the throughput table as bars."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from .findings import Bar

WIDTH = 760
LEFT, RIGHT = 190, 690
ROW = 24

STYLE = """
text { font: 13px system-ui, sans-serif; fill: #24292f }
.title { font-size: 15px; font-weight: 600 } .note { fill: #656d76 }
.ours { fill: #2b7bd6 } .other { fill: #afb8c1 } .range { stroke: #24292f }
"""


def _bar(bar: Bar, top: int, scale: float) -> str:
    least, most = LEFT + bar.rate.least * scale, LEFT + bar.rate.most * scale
    return (
        f'<text x="{LEFT - 8}" y="{top + 14}" text-anchor="end">{escape(bar.name)}</text>'
        f'<rect class="{"ours" if bar.is_ours else "other"}" x="{LEFT}" y="{top}"'
        f' width="{bar.rate.median * scale:.1f}" height="18"/>'
        f'<path class="range" d="M{least:.1f} {top + 5}v8m0 -4H{most:.1f}m0 -4v8"/>'
        f'<text x="{most + 6:.1f}" y="{top + 14}">{bar.rate.median:,.0f}</text>')


def draw(bars: Sequence[Bar], caption: str) -> str:
    scale = (RIGHT - LEFT) / max(bar.rate.most for bar in bars)
    shapes = ['<text class="title" x="16" y="28">Orders a second</text>',
              '<text class="note" x="16" y="48">The median and the range of the rounds, with the'
              ' number of clients in brackets</text>']
    top = 52
    for scenario, group in groupby(bars, lambda bar: bar.scenario):
        shapes.append(f'<text class="title" x="16" y="{top + 26}">{escape(scenario)}</text>')
        top += 36
        for bar in group:
            shapes.append(_bar(bar, top, scale))
            top += ROW
    shapes.append(f'<text class="note" x="16" y="{top + 22}">{escape(caption)}</text>')
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {top + 38}" width="{WIDTH}"'
        ' role="img" aria-label="Orders a second, by design">',
        f"<style>{STYLE}</style>", '<rect width="100%" height="100%" fill="#fff"/>', *shapes,
        "</svg>\n"])
