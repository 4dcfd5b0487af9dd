"""Decoding a file's bytes to text."""

import codecs
import re
from pathlib import Path

import webencodings

from ontology.errors import WaymootError

HEAD = 2**16
NO_TEXT = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f\ue000-\uf8ff\ufffd]")
"""Control characters, and what random bytes give as UTF-16."""


class WrongEncoding(WaymootError):
    pass


def read_text(file: Path, encoding: str) -> str:
    """The file's text. A byte-order mark overrules `encoding`.

    The encoding is never guessed, because a wrong guess would silently change names.
    """
    data = file.read_bytes()
    if _is_binary(data[:HEAD], encoding):
        raise WaymootError(
            f"{file} is no table: it holds binary data, not text. A workbook must end in .xlsx, and Parquet in .parquet"
        )
    try:
        text = webencodings.decode(data, webencodings.Encoding(encoding, codecs.lookup(encoding)), "strict")[0]
    except UnicodeDecodeError as error:
        if not (unmarked := _utf_16(data[:HEAD])):
            line = error.object.count(b"\n", 0, error.start) + 1
            sample = error.object[max(error.start - 12, 0) : error.end + 12].decode("windows-1252", "replace")
            raise WrongEncoding(
                f"{file}, line {line}: this is not {error.encoding} text. Save it as UTF-8, or name its encoding: "
                f"with --encoding windows-1252, which is Excel's in the West, it reads {sample!r}"
            ) from None
    else:
        if "\0" not in text[:HEAD] or not (unmarked := _utf_16(data[:HEAD])):
            return text
    raise WaymootError(f"{file}: this is not {encoding} text; save it as UTF-8, or try --encoding {unmarked}")


def _is_binary(head: bytes, encoding: str) -> bool:
    """Whether a file that starts so is not text. A PDF counts as binary even if it is all printable."""
    given = head.decode(encoding, "replace")
    is_text = _is_text(head.decode("latin-1")) or _utf_16(head) or (_is_text(given) and "\n" in given)
    return head.startswith(b"%PDF-") or not is_text


def _utf_16(head: bytes) -> str | None:
    """The encoding, if these bytes are lines of UTF-16 without a byte-order mark. Such text has many NUL bytes."""
    if _is_text(head.decode("latin-1")):
        return None
    readings = {name: head.decode(name, "replace") for name in ("utf-16-le", "utf-16-be")}
    return next((name for name, text in readings.items() if _is_text(text) and re.search("[\r\n,;]", text)), None)


def _is_text(text: str) -> bool:
    """Whether at most 2% of the characters, plus one, are not text.

    In compressed data it is a tenth. A single stray character is left for its cell's reader to report.
    """
    return len(NO_TEXT.findall(text)) <= 1 + len(text) // 50
