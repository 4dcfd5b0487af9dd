"""Position and time from a file, or the reason why not."""

import os
from datetime import UTC, datetime

import pytest
from PIL import Image
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import IFDRational

from tests.support.data import public_data
from tests.support.photos import ROME, cut_short, photo, scene
from waymoot.photos.exif import read_photo, read_photos
from waymoot.photos.files import Unusable, picture

NOTHING = IFDRational(0, 0)
SYDNEY, KATHMANDU, NEW_YORK, KIRITIMATI = (-33.86, 151.21), (27.7, 85.3), (40.7, -74.0), (1.87, -157.4)


def reason(path):
    with pytest.raises(Unusable) as refusal:
        read_photo(path)
    return str(refusal.value)


@pytest.mark.parametrize("suffix", ["jpg", "heic"])
@pytest.mark.parametrize("at", [ROME, SYDNEY, (-0.5, -0.25), (0, 9), (51.48, 0), (-16.8, 180), (90, 0), (-90, -180)])
def test_a_position_is_read_anywhere_on_the_globe(tmp_path, at, suffix):
    assert read_photo(photo(tmp_path / f"a.{suffix}", at)).at == pytest.approx(at)


def test_unused_seconds_may_be_written_as_zero_over_zero(tmp_path):
    assert read_photo(photo(tmp_path / "a.jpg", GPSLatitude=(41, 30.6, NOTHING))).at[0] == pytest.approx(41.51)


@pytest.mark.parametrize(
    ("tags", "why"),
    [
        ({"at": None}, "no position"),
        ({"GPSLongitude": None}, "no position"),
        ({"at": (0, 0)}, "no position: the camera had no GPS fix"),
        ({"GPSStatus": "V"}, "no position: the camera had no GPS fix"),
        ({"GPSLatitude": (NOTHING,) * 3}, "no position: the camera had no GPS fix"),
        ({"GPSLongitudeRef": None}, "a position without its hemisphere"),
        ({"at": (90.1, 0)}, "a position that is not on the globe"),
        ({"at": (0, 181)}, "a position that is not on the globe"),
        ({"time": None}, "no time"),
        ({"time": "    :  :     :  :  "}, "no time"),
        ({"time": "0000:00:00 00:00:00"}, "no time"),
        ({"time": "2026:02:29 12:00:00"}, "no time"),
        ({"time": "0001:01:01 00:00:00"}, "no time"),
        ({"time": None, "stamp": "1970:01:01 00:00:00"}, "no time"),
        ({"time": "2162:07:04 12:00:00"}, "a time in the future: the camera's clock was wrong"),
    ],
)
def test_a_photo_without_a_sound_position_or_time_is_skipped_with_the_reason(tmp_path, tags, why):
    assert reason(photo(tmp_path / "a.jpg", **tags)) == why


TIMES = {
    "summer time": (ROME, "2026:07:04 12:00:00", {}, "2026-07-04 10:00", False),
    "a leap day in winter": (ROME, "2024:02:29 12:00:00", {}, "2024-02-29 11:00", False),
    "southern summer, into the old year": (SYDNEY, "2026:01:01 00:30:00", {}, "2025-12-31 13:30", False),
    "beyond the date line": (KIRITIMATI, "2026:07:04 12:00:00", {}, "2026-07-03 22:00", False),
    "at sea": ((30, -45), "2026:07:04 12:00:00", {}, "2026-07-04 15:00", False),
    "dashes in the date": (KATHMANDU, "2026-07-04T12:00:00", {}, "2026-07-04 06:15", False),
    "an offset over the position": (ROME, "2026:07:04 12:00:00", {"offset": "-03:30"}, "2026-07-04 15:30", True),
    "a blank offset": (ROME, "2026:07:04 12:00:00", {"offset": "   :  "}, "2026-07-04 10:00", False),
    "a skipped hour": (ROME, "2026:03:29 02:30:00", {}, "2026-03-29 01:30", False),
    "a repeated hour": (ROME, "2026:10:25 02:30:00", {}, "2026-10-25 00:30", False),
    "its second round": (ROME, "2026:10:25 02:30:00", {"stamp": "2026:10:25 01:29:58"}, "2026-10-25 01:30", True),
    "home time abroad": (NEW_YORK, "2026:07:05 01:00:00", {"stamp": "2026:07:04 22:58:00"}, "2026-07-04 23:00", True),
    "an old fix": (ROME, "2026:07:04 12:00:00", {"stamp": "2026:07:04 09:20:00"}, "2026-07-04 10:00", False),
    "a receiver's rollover": (ROME, "2026:07:04 12:00:00", {"stamp": "2006:11:18 10:00:00"}, "2026-07-04 10:00", False),
    "a clock never set": (ROME, "2000:01:01 00:07:00", {"stamp": "2026:07:04 10:00:00"}, "2026-07-04 10:00", True),
    "only a stamp, in a leap second": (ROME, None, {"stamp": "2016:12:31 23:59:60"}, "2017-01-01 00:00", True),
}


@pytest.mark.parametrize(("at", "clock", "tags", "utc", "sound"), TIMES.values(), ids=TIMES)
def test_the_time_is_the_cameras_in_the_zone_that_it_kept(tmp_path, at, clock, tags, utc, sound):
    read = read_photo(photo(tmp_path / "a.jpg", at, clock, **tags))
    assert (read.time, read.zone_known) == (datetime.fromisoformat(utc).replace(tzinfo=UTC), sound)


def test_a_real_camera_whose_gps_date_is_a_day_off_keeps_its_own_date():
    first = read_photo(public_data("photos/geotagged") / "DSCN0010.jpg")
    assert first.at == pytest.approx((43.467448, 11.885127))
    assert first.time == datetime(2008, 10, 22, 14, 28, 39, tzinfo=UTC)


@pytest.mark.parametrize("suffix", ["jpg", "heic"])
def test_a_file_is_truncated_wherever_it_is_cut(tmp_path, suffix):
    whole, cut = photo(tmp_path / f"a.{suffix}").read_bytes(), tmp_path / "cut"
    for length in [*range(8, len(whole), 7), len(whole) - 1]:
        cut.write_bytes(whole[:length])
        assert reason(cut) == "truncated", length


def test_a_thumbnails_end_is_not_the_photos_and_a_video_may_follow_the_end(tmp_path):
    whole, thumbnail = photo(tmp_path / "a.jpg").read_bytes(), photo(tmp_path / "b.jpg").read_bytes()
    whole = whole[:2] + b"\xff\xe9" + (len(thumbnail) + 2).to_bytes(2) + thumbnail + whole[2:]
    (tmp_path / "a.jpg").write_bytes(whole + b"\0\0\0\x18ftypmp42" + bytes(5000))
    (tmp_path / "b.jpg").write_bytes(whole)
    assert read_photo(tmp_path / "a.jpg").at == pytest.approx(ROME)
    assert reason(cut_short(tmp_path / "b.jpg")) == "truncated"


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    def claiming(width, height):
        content = bytearray(photo(tmp_path / "a.jpg").read_bytes())
        frame = content.index(b"\xff\xc0\x00\x11")
        content[frame + 5 : frame + 9] = height.to_bytes(2) + width.to_bytes(2)
        (tmp_path / "a.jpg").write_bytes(content)
        return tmp_path / "a.jpg"

    assert read_photo(claiming(16_320, 12_240)).at == pytest.approx(ROME)
    assert reason(claiming(15_000, 15_000)) == "larger than 200 megapixels"


def test_a_real_folder_is_searched_to_the_bottom_and_all_else_in_it_is_accounted_for(tmp_path):
    photo(tmp_path / "2026" / "July" / "A.JPEG")
    photo(tmp_path / "b.HEIC")
    photo(tmp_path / ".thumbnails" / "c.jpg")
    for name, content in {"._b.HEIC": "x", "b.xmp": "x", "text.jpg": "no picture", "empty.jpg": ""}.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.jpg")

    photos = read_photos(tmp_path, skipped := {})
    assert [read.path.name for read in photos] == ["A.JPEG", "b.HEIC"]
    assert {path.name: why for path, why in skipped.items()} == {
        ".thumbnails": "hidden",
        "._b.HEIC": "hidden",
        "b.xmp": "not named as a JPEG or HEIC file",
        "text.jpg": "not an image",
        "empty.jpg": "empty",
        "pipe.jpg": "empty",
        "loop": "a link to a folder, which is not followed",
        "gone.jpg": "cannot be read: No such file or directory",
    }


def test_a_picture_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[Base.Orientation] = 3
    scene("sunrise").rotate(180).save(tmp_path / "a.jpg", exif=exif)
    upright = picture(tmp_path / "a.jpg", 32)
    assert upright.getpixel((16, 0))[0] > 200 > 50 > upright.getpixel((16, 31))[0]
