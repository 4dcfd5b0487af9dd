"""Figures as the rows of a Markdown table."""


def heading(title: str) -> None:
    print(f"\n| {title} | Waymoot | Compared with | Its figure | Ratio |\n|---|--:|---|--:|--:|")


def row(figure: str, ours: float, unit: str, other: str = "", theirs: float = 0, faster: bool = False) -> None:
    """Print a figure and what it is compared with. The ratio is ours / theirs or, with `faster`, theirs / ours."""
    ratio = theirs and (f"{theirs / ours:.1f}x faster" if faster else f"{ours / theirs:.2f}x")
    print(f"| {figure} | {_shown(ours, unit)} | {other} | {_shown(theirs, unit) if theirs else ''} | {ratio or ''} |")


def count(figure: str, some: int, total: int) -> None:
    print(f"| {figure} | {some:,} of {total:,} | | | |")


def _shown(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
