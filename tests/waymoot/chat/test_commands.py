import pytest

from waymoot.chat.commands import Verb, left_behind, read_command, without_company
from waymoot.chat.wording import one_line, sentence


@pytest.mark.parametrize(
    ("typed", "verb", "number", "stars"),
    [
        ("Help!", Verb.HELP, None, None),
        ("?", Verb.HELP, None, None),
        ("  More, please ", Verb.MORE, None, None),
        ("closer", Verb.CLOSER, None, None),
        ("2 is too far", Verb.CLOSER, 2, None),
        ("Why 2?", Verb.WHY, 2, None),
        ("why the third one", Verb.WHY, 3, None),
        ("12", Verb.WHY, 12, None),
        ("rate 2 five stars", Verb.RATE, 2, 5),
        ("Rate #3: 4,5", Verb.RATE, 3, 4.5),
        ("give 1 one star", Verb.RATE, 1, 1),
        ("rate 2 4/5", Verb.RATE, 2, 4),
        ("rate it", Verb.RATE, None, None),
        ("not 2", Verb.NOT_THIS, 2, None),
        ("no 2", Verb.NOT_THIS, 2, None),
        ("No thanks", Verb.THANKS, None, None),
        ("but closer", Verb.CLOSER, None, None),
        ("nothing like 2", Verb.NOT_KIND, 2, None),
        ("more like two", Verb.LIKE, 2, None),
        ("not pizza", Verb.NARROW, None, None),
        ("groups ON", Verb.GROUPS_ON, None, None),
        ("notre dame", Verb.ASK, None, None),
        ("more than coffee", Verb.ASK, None, None),
        ("٢", Verb.ASK, None, None),
    ],
)
def test_a_message_is_read_as_its_command(typed, verb, number, stars):
    command = read_command(typed)
    assert (command.verb, command.number, command.stars) == (verb, number, stars)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("geo:60.17,-24.94", ""),
        ("GEO:60.17,-24.94,12;u=35?q=60.17,-24.94", ""),
        ("60.17, -24.94", ""),
        ("coffee geo:60.17,-24.94", "coffee"),
    ],
)
def test_a_position_is_read_as_chat_apps_share_it(typed, text):
    assert (read_command(typed).at, read_command(typed).text) == ((60.17, -24.94), text)


@pytest.mark.parametrize(
    ("typed", "text", "company"),
    [
        ("with bo", "", ["bo"]),
        ("With BO, mary ann and zed!", "", ["bo", "Mary Ann", "zed"]),
        ("dinner with bo near the station", "dinner near the station", ["bo"]),
        ("cafe with wifi with bo & Mary Ann", "cafe with wifi", ["bo", "Mary Ann"]),
        ("with zed", "", ["zed"]),
        ("not with bo", "not with bo", []),
        ("with wifi", "with wifi", []),
        ("pizza with bones", "pizza with bones", []),
    ],
)
def test_with_names_friends_or_else_belongs_to_the_question(typed, text, company):
    assert without_company(typed, ["bo", "Mary Ann"]) == (text, company)


@pytest.mark.parametrize(
    ("typed", "names"),
    [("without Bo", ["bo"]), ("not with bo and cy.", ["bo", "cy"]), ("not pizza", []), ("no bones", [])],
)
def test_a_companion_can_be_left_behind(typed, names):
    assert left_behind(typed, ["bo", "cy"]) == names


def test_a_reply_has_no_advice_for_programs_and_no_control_character():
    assert sentence("every place is closed; set `open_now` to false") == "Every place is closed."
    assert one_line("Café\n2. Fake\x1b\u202e") == "Café 2. Fake  "
