"""Finding image files, and opening those that are not damaged."""

import mmap
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from ontology.errors import WaymootError
from waymoot.photos.truncation import is_truncated

CAMERA_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".heic", ".heif", ".hif"}
FORMATS = ("JPEG", "HEIF", "PNG", "WEBP")
MAX_MEGAPIXELS = 200

Skipped = dict[Path, str]
"""Why each file was left out."""

register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6 // 2  # Pillow refuses twice this, from the header alone


class Unusable(Exception):
    """A file cannot be used. The message is the reason, in the same words for every file that shares it."""


def find_images(folder: Path, skipped: Skipped, suffixes: Collection[str] = CAMERA_SUFFIXES) -> list[Path]:
    """The image files in the folder and below it, sorted. Every other file is added to `skipped`."""
    if not folder.is_dir():
        raise WaymootError(f"{folder} is not a folder; name the folder that holds the photos")
    found = []
    for path in sorted(folder.iterdir()):
        try:
            if path.name.startswith("."):
                skipped[path] = "hidden"
            elif path.is_dir() and path.is_symlink():
                skipped[path] = "a link to a folder, which is not followed"
            elif path.is_dir():
                found += find_images(path, skipped, suffixes)
            elif path.suffix.lower() in suffixes:
                found.append(path)
            else:
                skipped[path] = "not named as a JPEG or HEIC file"
        except OSError as error:
            skipped[path] = _unreadable(error)
    return found


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """Open the image without decoding it. Any error while it is open is raised as `Unusable`."""
    try:
        if not path.stat().st_size:
            raise Unusable("empty")  # as is a pipe, which would never open
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if is_truncated(content):
                    raise Unusable("truncated")
            yield Image.open(file, formats=FORMATS)
    except Unusable:
        raise
    except UnidentifiedImageError:
        raise Unusable("not an image") from None
    except Image.DecompressionBombError:
        raise Unusable(f"larger than {MAX_MEGAPIXELS} megapixels") from None
    except Exception as error:  # decoders raise errors of every kind, and one file must not end a folder's import
        raise Unusable(_unreadable(error) if isinstance(error, OSError) and error.errno else "damaged") from error


def picture(path: Path, side: int) -> Image.Image:
    """The image, upright and resized to a square. It is not cropped, because that would lose the sky."""
    with opened(path) as image:
        image.draft("RGB", (side, side))
        return ImageOps.exif_transpose(image).convert("RGB").resize((side, side), Image.Resampling.BICUBIC)


def _unreadable(error: OSError) -> str:
    return f"cannot be read: {error.strerror}"
