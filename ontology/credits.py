"""Whose the places' data is, and under which licence."""

from ontology.content import Strict, example


class Credit(Strict):
    """What to show wherever a source's places are shown."""

    model_config = example(
        source="OpenStreetMap",
        credit="© OpenStreetMap contributors",
        licence="ODbL 1.0",
        licence_url="https://www.openstreetmap.org/copyright",
    )

    source: str
    credit: str
    licence: str | None = None
    licence_url: str | None = None

    def __str__(self) -> str:
        terms = ", ".join(filter(None, [self.licence, self.licence_url]))
        return f"{self.credit} ({terms})" if terms else self.credit
