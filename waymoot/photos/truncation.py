"""Whether a file was cut short, told from its structure without decoding it."""

from mmap import mmap

START_OF_SCAN = 0xDA


def is_truncated(content: mmap) -> bool:
    if content[:3] == b"\xff\xd8\xff":
        return not _jpeg_ends(content)
    return content[4:8] == b"ftyp" and not _heif_ends(content)


def _jpeg_ends(content: mmap) -> bool:
    """Whether an end marker follows the start of the scan.

    A thumbnail's end marker comes before the scan, and a motion photo's video after the end, so neither misleads.
    """
    at = 2
    while 0 <= (at := content.find(b"\xff", at)) < len(content) - 1:
        marker = content[at + 1]
        if marker == START_OF_SCAN:
            return content.rfind(b"\xff\xd9", at) >= 0
        at += 1 if marker in (0x00, 0xFF) else 2 + int.from_bytes(content[at + 2 : at + 4])
    return False


def _heif_ends(content: mmap) -> bool:
    """Whether the boxes that describe and hold the picture are there, and as long as they say."""
    at, missing = 0, {b"meta", b"mdat"}
    while at + 8 <= len(content):
        size, kind = int.from_bytes(content[at : at + 4]), content[at + 4 : at + 8]
        if size == 1:
            size = int.from_bytes(content[at + 8 : at + 16])
        at += size or len(content) - at
        if at > len(content) and kind in (b"meta", b"mdat"):
            return False
        missing.discard(kind)
    return not missing
