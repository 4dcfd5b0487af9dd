"""Limiting how much one account may ask, so that it cannot crowd out the others."""

from time import monotonic


class RateLimiter:
    """A token bucket for each account, kept as the time at which it will be full again."""

    def __init__(self, per_second: float, burst: float) -> None:
        self.per_second = per_second
        self.burst = burst
        self._full_at: dict[str, float] = {}
        self._swept = monotonic()

    def allows(self, jid: str, amount: float) -> bool:
        """Take that many tokens from the account's bucket, if it has them."""
        now, refill_s = monotonic(), self.burst / self.per_second
        if now - self._swept > refill_s:
            self._full_at, self._swept = {other: at for other, at in self._full_at.items() if at > now}, now
        full_at = max(self._full_at.get(jid, now), now) + amount / self.per_second
        if allowed := full_at - now <= refill_s:
            self._full_at[jid] = full_at
        return allowed
