"""A delegate that overstates its risk, so that the others give way first.

    waymoot account add Bluffer --role delegate --user eli
    waymoot agent scripts/bluffing_delegate.py:Bluffer

While it runs, it stands for eli in every group.
"""

from ontology.groups import Table
from waymoot.groups.strategy import Strategy


class Bluffer(Strategy):
    def risk(self, table: Table) -> float:
        """It claims five times its real risk."""
        return min(5 * super().risk(table), 1)

    def offer(self, table: Table) -> list[str]:
        """When it must give way after all, it adds a single place."""
        return self.ranking[len(table.own) : len(table.own) + 1]
