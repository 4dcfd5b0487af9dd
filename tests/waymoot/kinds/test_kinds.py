import pytest

from ontology.errors import WaymootError
from waymoot.kinds.table import BUILT_IN, KindTable, kind_table
from waymoot.kinds.wishes import wishes
from waymoot.kinds.words import phrase_key, words_of


@pytest.mark.parametrize(
    ("kind", "categories"),
    [
        ("sushi", ["sushi", "Sushi Bars", "sushi_restaurant", "Dining and Drinking > Restaurant > Sushi Restaurant"]),
        ("cafe", ["Café", "coffee_shop", "Coffee & Tea", "Cafe, Coffee, and Tea House"]),
        ("bar", ["Sake Bar", "Lounges", "Dining and Drinking > Bar > A New Sort"]),
        ("cinema", ["Movie Theater", "Multiplex"]),
        ("lodging", ["rv_park", "Hotels", "guest_house"]),
        ("shop", ["tire_shop", "Electronics Store"]),
    ],
)
def test_the_categories_of_each_source_have_a_kind(kind, categories):
    assert {kind_table().of_category(category).name for category in categories} == {kind}


def test_a_category_that_only_mentions_a_kind_has_none():
    assert not any(map(kind_table().of_category, ["pizza_delivery_service", "Party & Event Planning", "17", ""]))


def test_a_kind_takes_from_its_parent_what_its_row_leaves_blank():
    sushi, garden, cave = (kind_table().kinds[name] for name in ("sushi", "beer garden", "cave"))
    assert sushi.line == ("sushi", "japanese", "asian", "restaurant", "food")
    assert (sushi.outdoor, garden.outdoor, cave.outdoor) == (False, True, None)
    assert "dinner" in sushi.good_for


def test_the_tables_agree_with_themselves():
    kinds, meant = kind_table().kinds.values(), {}
    for kind in kinds:
        assert set(kind.best) & set(kind.open), kind.name
        for word in (kind.name, *kind.words):
            assert meant.setdefault(phrase_key(word), kind.name) == kind.name, word
    for wanted in filter(None, (wish.filter for wish in wishes().values())):
        assert set(wanted.kinds) <= kind_table().kinds.keys()
        assert set(wanted.good_for) <= {occasion for kind in kinds for occasion in kind.good_for}


def test_a_user_adds_a_kind_and_changes_another_in_a_file_as_a_spreadsheet_saves_it(tmp_path):
    own = tmp_path / "kinds.csv"
    rows = 'My kinds\r\n\r\nKind;Parent;Best;Words\r\nFado house;bar;21-1;"fado;casa de fado"\r\n;;;\r\ncafe;;9-12;bica'
    own.write_text(rows, encoding="utf-8-sig")
    table = KindTable([BUILT_IN, own])
    fado, cafe = table.of_category("Casa de Fado"), table.of_category("bica")
    assert (fado.noun, fado.best, fado.good_for) == ("a fado house", (21, 22, 23, 0), ("drinks",))
    assert (cafe.best, cafe.noun, table.of_category("coffee")) == ((9, 10, 11), "a café", cafe)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("kind,open\nx,late", "line 2, column open"),
        ("kind,parent\nx,nowhere", "column parent: 'nowhere'"),
        ("kind,parent\nfood,sushi", "is no kind that"),
        ("kind,colour\nx,red", "the column colour"),
        ("name\nx", "header"),
    ],
)
def test_a_fault_in_the_users_table_is_named(tmp_path, text, fault):
    (own := tmp_path / "kinds.csv").write_text(text)
    with pytest.raises(WaymootError, match=fault):
        KindTable([BUILT_IN, own])


def test_words_lose_case_accents_and_punctuation_but_keep_the_marks_that_a_script_needs():
    assert words_of("McDonald's  CAFÉ-Bar!") == ["mcdonalds", "cafe", "bar"]
    assert words_of("ガスト मुंबई") == ["ガスト", "मुंबई"]
