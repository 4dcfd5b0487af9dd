"""The form in which people's words, places' names and categories are compared."""

import re
import unicodedata
from functools import lru_cache

ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u0652'`\u00b4\u2018\u2019]")
"""The marks that people leave out when they type: Latin and Greek accents, Hebrew and Arabic vowels, apostrophes."""
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
"""Scripts in which a space does not end every word: Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean."""
PLURAL = re.compile(r"(?:(?<=ch|sh|ss)es|(?<=\w\w[^su])s)$")


class _Separators(dict[int, str]):
    """For `str.translate`: a space for all but letters, their marks and digits."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, chr(code) if unicodedata.category(chr(code))[0] in "LMN" else " ")


_SEPARATORS = _Separators({ord("&"): " and "})


def words_of(text: str) -> list[str]:
    """The words of a text, without letter case, accents or punctuation."""
    plain = ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain).translate(_SEPARATORS).split()


def stem(word: str) -> str:
    """One form for an English word and its plural. It need not be a word: both `movie` and `movies` give `movy`."""
    return re.sub("(?<=..)ie$", "y", PLURAL.sub("", word))


@lru_cache(2**16)
def phrase_key(text: str) -> str:
    """`Sushi Bars`, `sushi_bar` and `sushi-bar` all give `sushi bar`."""
    return " ".join(map(stem, words_of(text)))
