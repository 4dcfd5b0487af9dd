"""How much one account may ask, so that it cannot crowd out the others."""

from time import monotonic


class Rations:
    """A token bucket for each account."""

    def __init__(self, per_second: float, at_once: float) -> None:
        self.per_second = per_second
        self.at_once = at_once
        self._full_at: dict[str, float] = {}
        self._swept = monotonic()

    def grant(self, jid: str, amount: float) -> bool:
        now, refill_s = monotonic(), self.at_once / self.per_second
        if now - self._swept > refill_s:
            self._full_at, self._swept = {other: at for other, at in self._full_at.items() if at > now}, now
        full_at = max(self._full_at.get(jid, now), now) + amount / self.per_second
        if granted := full_at - now <= refill_s:
            self._full_at[jid] = full_at
        return granted
