"""A horizontal bar chart, as SVG."""

from collections.abc import Mapping, Sequence
from html import escape

ROW, LABELS, BARS = 24, 190, 380


def bar_chart(groups: Mapping[str, Mapping[str, float]], highlighted: Sequence[str]) -> str:
    """Each group has its own scale, and its bars are labelled as multiples of its highlighted one."""
    shapes, y = [], 0
    for title, times in groups.items():
        y += ROW + 6
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{escape(title)} (time; shorter is faster)</text>')
        unit = next(times[name] for name in highlighted if name in times)
        for name, seconds in sorted(times.items(), key=lambda item: item[1]):
            y += ROW
            width = max(1, round(BARS * seconds / max(times.values())))
            colour = "#0b69c7" if name in highlighted else "#aab2bd"
            shapes += [
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{LABELS}" y="{y - 13}" width="{width}" height="17" fill="{colour}"/>',
                f'<text x="{LABELS + width + 6}" y="{y}">{seconds / unit:.2f}x</text>',
            ]
    size = f'width="{LABELS + BARS + 70}" height="{y + 18}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>", ""])
