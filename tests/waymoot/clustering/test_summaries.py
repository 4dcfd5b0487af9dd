import pytest

from interfaces.cluster_plot import draw
from ontology.errors import WaymootError
from tests.support.data import evidence
from waymoot.clustering.summaries import ClusterMap
from waymoot.paper import clusters
from waymoot.settings import Paper, Settings


def clustered(known, today=None, **numbers):
    return ClusterMap(today or known, clusters.PaperClusters(Settings(paper=Paper(**numbers))).learn(known))


def test_a_summary_tells_size_location_usual_context_and_typical_places():
    north = [(f"n{n}", f"Beach {n}", 10.1, 20 + n**1.1 / 1e4, "beach") for n in range(7)]
    south = [(f"s{n}", None, 10, 20 + n / 1e4, "bar") for n in range(5)]
    south = [dict(zip(("id", "name", "lat", "lon", "categories"), place, strict=True)) for place in south]
    south[2] |= {"private_to": "bo"}
    checkins = [{"user": "bo", "place": p[0], "weather": "sunny", "daytime": "noon"} for p in north]
    checkins += [{"user": "bo", "place": p["id"], "weather": "rainy", "daytime": "night"} for p in south]
    beaches, bars = clustered(evidence(north + south, checkins=checkins), centres=2).summaries()
    assert beaches.in_words() == [
        "Where: 4.0 km north of the middle of all places, around 10.100, 20.000; half lie within 30 m",
        "Visited when: sunny (100%), noon (100%)",
        "Mostly: beach",
        "Typical: Beach 3, Beach 4, Beach 2",
    ]
    assert (beaches.size, bars.size, bars.visits, bars.usual["daytime"].word) == (7, 5, 5, "night")
    assert "s2" not in {place.id for place in bars.typical}


def test_a_private_place_far_away_changes_nobodys_clusters():
    town = [(f"p{n:02}", None, 10 + n % 3 / 100, 20 + n / 1000) for n in range(21)]
    holiday = {"id": "z", "lat": -34, "lon": 151, "private_to": "bo"}
    before, after = (clusters.PaperClusters().learn(evidence(places))["cluster"] for places in (town, [*town, holiday]))
    assert after[:-1].tolist() == before.tolist()


def test_a_cluster_across_the_date_line_lies_on_it():
    places = [("a", None, -16, 179.99), ("b", None, -16, -179.99)]
    known = evidence(places)
    (summary,) = ClusterMap(known, clusters.PaperClusters().learn(known) | {"cluster": known.visitors}).summaries()
    assert (abs(summary.lon), round(summary.radius_km)) == (180, 1)


@pytest.mark.parametrize("checkins", [[], [("bo", "a"), ("bo", "c")]])
def test_places_without_positions_are_described_and_drawn(tmp_path, checkins):
    found = clustered(evidence("abcd", checkins=checkins), evidence("abc", checkins=checkins))
    assert (sum(summary.size for summary in found.summaries()), found.summaries()[0].where) == (3, None)
    draw(found, found.summaries(), "").savefig(tmp_path / "plot.svg")


def test_before_the_first_tuning_the_remedy_is_named():
    with pytest.raises(WaymootError, match="waymoot tune"):
        ClusterMap(evidence("a"), {})
