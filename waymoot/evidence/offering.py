"""The rule for which places are known, and so offered unless hidden. It applies to arrays and to SQL alike."""

from typing import Any, Protocol, TypeVar


class Condition(Protocol):
    """Anything with the boolean operators `&`, `|` and `~`, such as a NumPy mask. Python's own `bool` is not one."""

    def __and__(self, other: Any, /) -> Any: ...

    def __or__(self, other: Any, /) -> Any: ...

    def __invert__(self) -> Any: ...


C = TypeVar("C", bound=Condition)


def known(*, listed: C, visited: C, any_public: Condition) -> C:
    """A place is known if it is listed. While no public place is listed, so is every place that was visited.

    So ratings or check-ins alone are enough to get answers. `visited` is a rating or check-in by anyone, and
    `any_public` is whether the store lists a place that is not private. Who may see a private place is a separate rule.
    """
    return listed | (~any_public & visited)
