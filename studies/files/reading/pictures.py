"""A picture, re-encoded from its pixels alone, so that nothing else in the file reaches a model or a voter."""

from contextlib import suppress
from io import BytesIO

from PIL import ExifTags, Image, ImageCms, ImageOps, ImageStat

from studies.files.reading import limits
from studies.files.reading.results import ReadFile, Unfit

TOO_MANY_PIXELS = "{{name}} has more than {most} million pixels. Crop it or scale it down, and attach it again."
DAMAGED = "{name} could not be read as a picture, and may be damaged. Open it, save a new copy and attach that."
FIRST_FRAME = "Only the first frame of the animation is sent."
SHRUNK = "It was scaled down to {percent}%, so small text may be unreadable. If so, attach it in several parts."

_JPEG_FORMATS = ("JPEG", "MPO")  # Phones write MPO: a JPEG that is followed by a depth or a gain map.
_LEGIBLE_SCALE = 0.5  # What a screenshot from a high-density screen can spare.
_QUALITIES = (90, 75, 50, 25)
_NEARLY_WHITE = 225

Image.MAX_IMAGE_PIXELS = None  # `_check_size` is stricter, and says why.


def read_picture(data: bytes) -> ReadFile:
    try:
        return _read(Image.open(BytesIO(data), formats=["PNG", "JPEG", "WEBP"]))
    except (OSError, SyntaxError, ValueError):
        raise Unfit(DAMAGED) from None


def _read(source: Image.Image) -> ReadFile:
    is_jpeg = source.format in _JPEG_FORMATS
    _check_size(source, limits.JPEG_MEGAPIXELS if is_jpeg else limits.MEGAPIXELS)
    scale = min(1, limits.LONG_SIDE / max(source.size))
    size = (max(1, round(source.width * scale)), max(1, round(source.height * scale)))
    note = _note(source, scale)
    source.draft(None, size)
    picture = _in_plain_mode(source).resize(size, Image.Resampling.LANCZOS)
    picture = _without_transparency(picture)
    picture = _in_srgb(picture, source.info.get("icc_profile"))
    picture = _upright(picture, source)
    encoded, media_type = _encode(picture, try_lossless=not is_jpeg)
    return ReadFile(picture=encoded, media_type=media_type, extent=f"{picture.width:,} × {picture.height:,}", note=note)


def _check_size(source: Image.Image, megapixels: int) -> None:
    if source.width * source.height > megapixels * 10**6:
        raise Unfit(TOO_MANY_PIXELS.format(most=megapixels))


def _note(source: Image.Image, scale: float) -> str:
    sentences = []
    is_jpeg = source.format in _JPEG_FORMATS
    if not is_jpeg and getattr(source, "is_animated", False):
        sentences.append(FIRST_FRAME)
    is_photo = is_jpeg and max(source.size) <= 2 * min(source.size)
    if scale < _LEGIBLE_SCALE and not is_photo:
        sentences.append(SHRUNK.format(percent=max(1, round(100 * scale))))
    return " ".join(sentences)


def _in_plain_mode(picture: Image.Image) -> Image.Image:
    """Eight bits to a channel and no palette, which is what can be scaled smoothly."""
    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white.
        return picture.point(lambda level: level / 257).convert("L")
    if picture.has_transparency_data:
        mode = "LA" if picture.mode in ("1", "L", "LA") else "RGBA"
    else:
        mode = {"1": "L", "P": "RGB"}.get(picture.mode, picture.mode)
    return picture if mode == picture.mode else picture.convert(mode)


def _without_transparency(picture: Image.Image) -> Image.Image:
    """Model servers drop the alpha channel, which would show what it hides, or put black text on black."""
    if picture.mode not in ("LA", "RGBA"):
        return picture
    alpha = picture.getchannel("A")
    visible = ImageStat.Stat(picture.convert("L"), mask=alpha)
    darkest, _ = visible.extrema[0]
    would_vanish = visible.count[0] and darkest > _NEARLY_WHITE
    backdrop = Image.new(picture.mode.removesuffix("A"), picture.size, "black" if would_vanish else "white")
    backdrop.paste(picture, mask=alpha)
    return backdrop


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """The colour profile is dropped, so the pixels must mean the same without it."""
    if profile:
        with suppress(ImageCms.PyCMSError):  # Viewers also ignore a profile that is damaged.
            srgb = ImageCms.createProfile("sRGB")
            picture = ImageCms.profileToProfile(picture, BytesIO(profile), srgb, outputMode="RGB") or picture
    return picture.convert("RGB")


def _upright(picture: Image.Image, source: Image.Image) -> Image.Image:
    bare = Image.frombytes(picture.mode, picture.size, picture.tobytes())  # Pillow carries metadata through a copy.
    with suppress(SyntaxError, ValueError):  # Damaged metadata is no reason to refuse the pixels.
        bare.getexif()[ExifTags.Base.Orientation] = source.getexif().get(ExifTags.Base.Orientation)
    return ImageOps.exif_transpose(bare)


def _encode(picture: Image.Image, *, try_lossless: bool) -> tuple[bytes, str]:
    """PNG keeps a screenshot sharp. WebP is no choice, since llama-server does not take it."""
    if try_lossless:
        encoded = _saved(picture, "PNG")
        if len(encoded) <= limits.PICTURE_BYTES:
            return encoded, "image/png"
    for quality in _QUALITIES:
        encoded = _saved(picture, "JPEG", quality=quality, subsampling=0)
        if len(encoded) <= limits.PICTURE_BYTES:
            break
    return encoded, "image/jpeg"


def _saved(picture: Image.Image, file_format: str, **options: int) -> bytes:
    stream = BytesIO()
    picture.save(stream, file_format, **options)
    return stream.getvalue()
