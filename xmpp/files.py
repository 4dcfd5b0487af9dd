"""Files that hold secrets."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory


def write_private(path: Path, text: str) -> None:
    """Write a file that only its owner reads, that nobody sees half written, and that outlasts a power cut."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        draft.write_text(text, encoding="utf-8")
        flush(draft)
        draft.replace(path)
    flush(path.parent)


def flush(path: Path) -> None:
    """Have a file's content, or a folder's list of names, reach the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
