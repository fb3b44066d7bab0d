"""Rating against rollout budget, as SVG."""

from collections.abc import Sequence

import numpy as np

from leitai.tournaments.plots import Axis
from leitai_server.tournaments.ratings import Ratings

WIDTH, HEIGHT = 560, 340
LEFT, RIGHT, TOP, BOTTOM = 56, 540, 44, 290
INK, FAINT, LINE = "#30343b", "#e1e4e8", "#1f5fbf"


def draw_ratings(budgets: Sequence[int], ratings: Ratings) -> str:
    """Budgets lie on a logarithmic scale, each with its 95% interval."""
    axis, octaves = Axis.over([*ratings.low, *ratings.high]), np.log2(budgets)
    across = LEFT + 30 + (RIGHT - LEFT - 60) * (octaves - octaves[0]) / np.ptp(octaves)

    def up(rating: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * axis.share(rating):.1f}"

    def text(x: float, y: object, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x:.1f}" y="{y}" dy=".35em" text-anchor="{anchor}">{words}</text>'

    marks = [text(12, 18, "Rating, with its 95% interval", "start")]
    marks += [text((LEFT + RIGHT) / 2, HEIGHT - 14, "rollouts a second")]
    for tick in axis.ticks:
        marks += [f'<path d="M{LEFT} {up(tick)}H{RIGHT}" stroke="{FAINT}"/>']
        marks += [text(LEFT - 8, up(tick), f"{tick:.0f}", "end")]
    points = " ".join(f"{x:.1f},{up(y)}" for x, y in zip(across, ratings.rating, strict=True))
    marks += [f'<polyline points="{points}" fill="none" stroke="{LINE}" stroke-width="2"/>']
    for budget, x, rating, low, high in zip(budgets, across, *ratings, strict=True):
        marks += [f'<path d="M{x:.1f} {up(low)}V{up(high)}" stroke="{LINE}"/>']
        marks += [f'<circle cx="{x:.1f}" cy="{up(rating)}" r="4.5" fill="{LINE}"/>']
        marks += [text(x, BOTTOM + 16, f"{budget:,}")]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" fill="{INK}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *marks, "</svg>\n"])
