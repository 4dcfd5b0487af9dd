"""What an import takes away with the rows that it drops."""

from tests.support.data import load
from waymoot.store.database import Store
from waymoot.store.migrations import migrate
from waymoot.store.mirror import whole_store


def test_trust_and_places_made_from_photos_end_with_the_rows_that_an_import_drops(any_home):
    migrate(store := Store(any_home))
    gone, rated = (f"photo-{digit * 16}" for digit in "12")
    load(
        store,
        places=f"id,private_to\n{gone},ana\n{rated},ana\nhome,ana",
        ratings=f"user,place,rating\nana,{rated},4",
        checkins=f"user,place\nana,{gone}\nana,{rated}\nana,home",
        friends="user,friend\nana,bo\nana,cy",
        trust="user,trusts\nana,bo\nbo,ana\nana,cy\nana,stranger",
    )
    changes = load(store, replace=True, checkins="user,place\nbo,inn", friends="user,friend\ncy,ana").changes
    left = whole_store(store)
    assert (set(left["places"]["id"]), set(left["trust"]["trusts"])) == ({rated, "home"}, {"cy", "stranger"})
    assert (changes["places"].removed, changes["trust"].removed) == (1, 2)
