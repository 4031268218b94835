import random
from io import BytesIO

import pytest
from PIL import Image, ImageCms, PngImagePlugin

from scenes.documents import PRIVATE_METADATA, picture_with_exif, pixel_bomb, saved
from studies.files.reading import limits
from studies.files.reading.pictures import read_picture
from studies.files.reading.results import Unfit


def sent(data):
    picture = Image.open(BytesIO(read_picture(data).picture))
    picture.load()
    return picture


def noise(side):
    return Image.frombytes("RGB", (side, side), random.Random(0).randbytes(3 * side * side))


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
def test_a_picture_is_turned_upright_and_loses_its_metadata(file_format):
    data = picture_with_exif(file_format)
    picture = sent(data)
    assert picture.size == (40, 60)
    assert picture.getpixel((20, 10)) == pytest.approx((255, 0, 0), abs=10)
    assert picture.format == ("JPEG" if file_format == "JPEG" else "PNG")
    assert all(key.startswith("jfif") for key in picture.info)
    assert PRIVATE_METADATA.encode() not in read_picture(data).picture


def test_a_colour_profile_is_applied_and_then_dropped_with_the_text_chunks():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Author", PRIVATE_METADATA, zip=True)
    picture = sent(saved(Image.new("RGB", (4, 4), "red"), "PNG", icc_profile=red_for_blue, pnginfo=chunks))
    assert picture.getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)
    assert picture.info == {}


@pytest.mark.parametrize(
    ("mode", "colour", "file_format", "options", "expected"),
    [
        ("CMYK", (0, 255, 255, 0), "JPEG", {}, (255, 0, 0)),
        ("I;16", 32896, "PNG", {}, (128, 128, 128)),
        ("1", 1, "PNG", {}, (255, 255, 255)),
        ("P", (0, 128, 0), "PNG", {}, (0, 128, 0)),
        ("P", (0, 128, 0), "PNG", {"transparency": 0}, (255, 255, 255)),
        ("RGBA", (0, 0, 0, 0), "PNG", {}, (255, 255, 255)),
        ("LA", (0, 128), "PNG", {}, (127, 127, 127)),
        ("RGB", (0, 128, 0), "PNG", {"icc_profile": b"damaged"}, (0, 128, 0)),
        ("RGB", (0, 128, 0), "JPEG", {"exif": b"Exif\0\0damaged"}, (0, 128, 0)),
        ("RGB", (0, 128, 0), "PNG", {"exif": b"Exif\0\0damaged"}, (0, 128, 0)),
    ],
)
def test_colours_stay_right(mode, colour, file_format, options, expected):
    picture = sent(saved(Image.new(mode, (8, 8), colour), file_format, **options))
    assert picture.getpixel((4, 4)) == pytest.approx(expected, abs=3)


def test_white_on_nothing_stays_visible():
    logo = Image.new("RGBA", (2, 1))
    logo.putpixel((0, 0), (255, 255, 255, 255))
    assert sent(saved(logo, "PNG")).tobytes() == bytes([255, 255, 255, 0, 0, 0])


def test_a_screenshot_keeps_every_pixel():
    assert sent(saved(noise(50), "PNG")).tobytes() == noise(50).tobytes()


def test_a_heavy_picture_becomes_a_lighter_jpeg(monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_BYTES", 10_000)
    read = read_picture(saved(noise(100), "PNG"))
    assert read.media_type == "image/jpeg"
    assert len(read.picture) <= 10_000


def test_a_large_photo_is_scaled_down_without_a_word():
    read = read_picture(saved(Image.new("L", (4400, 2200)), "JPEG"))
    assert (read.extent, read.note) == ("2,048 × 1,024", "")


def test_a_tall_screenshot_comes_with_a_warning():
    read = read_picture(saved(Image.new("L", (400, 8192)), "PNG"))
    assert read.extent == "100 × 2,048"
    assert "scaled down to 25%, so small text may be unreadable" in read.note


@pytest.mark.parametrize(("file_format", "is_animation"), [("PNG", True), ("WEBP", True), ("MPO", False)])
def test_only_the_first_frame_is_sent(file_format, is_animation):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))
    data = saved(first, file_format, save_all=True, append_images=[second])
    assert sent(data).getpixel((4, 4)) == pytest.approx((255, 0, 0), abs=10)
    assert ("first frame" in read_picture(data).note) == is_animation


def test_too_many_pixels_are_refused():
    with pytest.raises(Unfit, match="more than 25 million pixels"):
        read_picture(pixel_bomb(5001))


def test_half_a_picture_is_refused():
    with pytest.raises(Unfit, match="may be damaged"):
        read_picture(saved(noise(50), "PNG")[:3000])
