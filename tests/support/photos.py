"""Photos made in the test, with the EXIF that a camera would write."""

import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from pillow_heif import register_heif_opener

register_heif_opener()

ROME = (41.9, 12.5)


def north_of(at, metres):
    return at[0] + metres / 111_195, at[1]


def sexagesimal(degrees):
    minutes, seconds = divmod(round(abs(degrees) * 3600, 3), 60)
    return (*divmod(minutes, 60), seconds)


def scene(kind="shine", seed=0):
    """Pictures that no one would take, but that differ as classes do: smooth blue, grey streaks, an orange glow."""
    random, down = np.random.default_rng(seed), np.linspace(0, 1, 64)[:, None, None]
    pixels = {
        "shine": (60, 130, 240) + 60 * down,
        "rain": 90 + random.normal(0, 45, (1, 64, 1)),
        "sunrise": (250, 140, 30) * (1 - down),
    }[kind] + random.normal(0, 3, (64, 64, 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def photo(path, at=ROME, time="2026:07:04 12:00:00", offset=None, stamp=None, image=None, **gps):
    """`stamp` is the GPS date and time. `gps` overrides tags by name, and None leaves a tag out."""
    tags = {}
    if at:
        tags |= {"GPSLatitude": sexagesimal(at[0]), "GPSLatitudeRef": "NS"[at[0] < 0]}
        tags |= {"GPSLongitude": sexagesimal(at[1]), "GPSLongitudeRef": "EW"[at[1] < 0]}
    if stamp:
        tags |= {"GPSDateStamp": stamp[:10], "GPSTimeStamp": tuple(map(float, stamp[11:].split(":")))}
    exif, camera = Image.Exif(), {Base.DateTimeOriginal: time, Base.OffsetTimeOriginal: offset}
    exif[IFD.GPSInfo] = {GPS[name]: value for name, value in (tags | gps).items() if value is not None}
    exif[IFD.Exif] = {tag: value for tag, value in camera.items() if value is not None}
    path.parent.mkdir(parents=True, exist_ok=True)
    (image or scene()).save(path, exif=exif.tobytes())
    return path


def cut_short(path, by=200):
    path.write_bytes(path.read_bytes()[:-by])
    return path


def class_folders(folder, count, kinds=("rain", "shine", "sunrise"), seed=0):
    for kind in kinds:
        for number in range(count):
            photo(folder / kind / f"{number}.jpg", image=scene(kind, seed + number))
    return folder
