"""Normalises the spelling of words and signs: `Mondays to FRI` becomes `mo - fr`."""

import re
import unicodedata

WORDS = {
    "mo": "mon|mondays?|montags?",
    "tu": "tues?|tuesdays?|dienstags?",
    "we": "weds?|wednesdays?|mittwochs?|mi",
    "th": "thu|thurs?|thursdays?|donnerstags?",
    "fr": "fri|fridays?|freitags?",
    "sa": "sat|saturdays?|samstags?",
    "su": "sun|sundays?|sonntags?|so",
    "mo-su": "daily|every ?day|7 days(?: a week)?",
    "mo-fr": "weekdays",
    "sa-su": "weekends?",
    "ph": "(?:public |bank )holidays?|(?<!school )holidays",
    "sh": "school holidays",
    "jan": "january",
    "feb": "february",
    "mar": "march",
    "apr": "april",
    "may": "mai",
    "jun": "june",
    "jul": "july",
    "aug": "august",
    "sep": "sept|september",
    "oct": "october|okt",
    "nov": "november",
    "dec": "december|dez",
    "off": "closed|geschlossen|ruhetag",
    "24/7": "always open|a?round the clock|non-? ?stop|all day",
    "12:00": "(?:12 ?)?(?:noon|midday)",
    "00:00": "(?:12 ?)?midnight",
    "-": "to|till?|until|through|thru|bis",
    ",": "and",
    "": "on|from(?= [^-,;]+(?:-| to | till?| until ))",
}
"""For each standard spelling, a pattern of the others."""
WORD = re.compile(
    r"(?<![a-z])(?=[a-z]|12|7 )(?:{})(?![a-z])(?:\.(?!\d))?".format("|".join(f"({w})" for w in WORDS.values()))
)
SPELLINGS = list(WORDS)
SIGNS = str.maketrans(
    dict.fromkeys("\N{HYPHEN}\N{FIGURE DASH}\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}\N{WAVE DASH}~", "-")
    | dict.fromkeys("\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}\N{DOUBLE LOW-9 QUOTATION MARK}", '"')
    | dict.fromkeys("\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{LEFT-TO-RIGHT MARK}", "")
    | {"&": ",", "\r": "\n"}
)
GERMAN = re.compile(r"\b(so|mi)\b|mo ?- ?do\b.*\bfr\b")
"""Signs of a German text. Only there are `di` and `do` Tuesday and Thursday; in French and Spanish they are Sunday."""
GOES_ON = re.compile(r"[\d,]|(off|closed)$")
"""The start of a line that continues the rule above."""


def respelled(text: str) -> str:
    """The text in standard spelling: in lower case and on one line, with single spaces."""
    text = _one_line(unicodedata.normalize("NFKC", text).translate(SIGNS).lower())
    text = re.sub(r"(?<![\d:.])(\d\d?)(?:st|nd|rd|th)\b", r"\1", text)
    text = re.sub(r"(?<=[a-z])(?=(off|closed)\b)", " ", text)
    if GERMAN.search(text):
        text = re.sub(r"\bd[io]\b", lambda day: "tu" if day[0] == "di" else "th", text)
    return " ".join(WORD.sub(lambda word: SPELLINGS[(word.lastindex or 0) - 1], text).split())


def _one_line(text: str) -> str:
    lines = filter(None, (" ".join(line.split()) for line in text.split("\n")))
    return "".join((" " if GOES_ON.match(line) else "; ") + line for line in lines).lstrip("; ")
