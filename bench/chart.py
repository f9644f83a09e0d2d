"""Draws how many times as fast as the faster peer each workload is, as an SVG that suits light and dark pages."""

from dataclasses import dataclass
from xml.sax.saxutils import escape

WIDTH, LABELS, BARS, ROW = 720, 290, 290, 26


@dataclass(frozen=True)
class Bar:
    label: str
    ratio: float
    peer: str


def draw(bars: list[Bar]) -> str:
    scale, bottom = BARS / max(1, *(bar.ratio for bar in bars)), 30 + ROW * len(bars)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 24}" '
             'font-family="sans-serif" font-size="13" fill="#222">',
             '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
             f'<text x="{LABELS}" y="19" font-weight="bold">Times as fast as the faster peer</text>']
    for place, bar in enumerate(sorted(bars, key=lambda bar: -bar.ratio)):
        top, length = 30 + ROW * place, bar.ratio * scale
        parts += [f'<text x="{LABELS - 8}" y="{top + 14}" text-anchor="end">{escape(bar.label)}</text>',
                  f'<rect x="{LABELS}" y="{top}" width="{length:.0f}" height="{ROW - 7}" fill="#2b6cb0"/>',
                  f'<text x="{LABELS + max(length, scale) + 6:.0f}" y="{top + 14}">'
                  f'{bar.ratio:.1f} &#215; {escape(bar.peer)}</text>']
    even = LABELS + scale
    parts += [f'<path d="M{even:.0f} 26V{bottom}" stroke="#d97706" stroke-dasharray="3"/>',
              f'<text x="{even:.0f}" y="{bottom + 14}" text-anchor="middle" fill="#555">as fast</text>', "</svg>"]
    return "\n".join(parts) + "\n"
