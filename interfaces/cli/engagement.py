"""Showing how many answers were acted on."""

from interfaces.cli.terminal import figures, out, plain, table
from ontology.engagement import Engagement

RANKS_SHOWN, TUNINGS_SHOWN = 10, 3


def print_engagement(engagement: Engagement) -> None:
    """The totals and, once there is feedback, the first ranks, the voters and the latest tunings."""
    out.print(f"Answers: {engagement.answers:,}. Acted on: {_share(engagement.acted_on, engagement.answers)}.")
    if not engagement.acted_on:
        return
    groups = [
        ("all", engagement),
        *((f"rank {rank}", counts) for rank, counts in engagement.by_rank.items() if rank <= RANKS_SHOWN),
        *engagement.by_voter.items(),
        *[(f"tuning {number}", counts) for number, counts in engagement.by_tuning.items()][-TUNINGS_SHOWN:],
    ]
    rows = table("By", *map(figures, ("Answers", "Acted on", "Places", "Opened", "Saved", "Dismissed")))
    for name, counts in groups:
        feedback = (_share(count, counts.offered) for count in (counts.opened, counts.saved, counts.dismissed))
        acted_on = _share(counts.acted_on, counts.answers)
        rows.add_row(plain(name), f"{counts.answers:,}", acted_on, f"{counts.offered:,}", *feedback)
    out.print(rows)


def _share(part: int, whole: int) -> str:
    return f"{part:,} ({part / whole:.1%})" if part else "0"
