"""Figures as the rows of a Markdown table."""


def heading(title: str) -> None:
    print(f"\n| {title} | Waymoot | Beside | | Ratio |\n|---|--:|---|--:|--:|")


def row(figure: str, ours: float, unit: str, beside: str = "", theirs: float = 0, faster: bool = False) -> None:
    """The ratio is ours over theirs or, with `faster`, theirs over ours."""
    ratio = theirs and (f"{theirs / ours:.1f}x faster" if faster else f"{ours / theirs:.1f}x")
    print(f"| {figure} | {_shown(ours, unit)} | {beside} | {_shown(theirs, unit) if theirs else ''} | {ratio or ''} |")


def _shown(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
