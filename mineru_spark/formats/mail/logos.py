"""Tells the logos and icons of a mail from the pictures that are documents."""

import io
import re

import numpy as np
from PIL import Image

from mineru_spark.core.errors import InputError
from mineru_spark.formats import image
from mineru_spark.formats.members import damage_reported
from mineru_spark.words import ink

# The names that Outlook gives to a body's pictures. They become attachments when a mail is forwarded as plain text.
_NAME_FROM_A_BODY = re.compile(r"(?:image\d{3}|Outlook-.*|~WRD\d+)\.\w+", re.I)
# In pixels. Nothing can be read in an icon. A photograph of a document, and a scan, is at least so high.
_ICON_EDGE, _PHOTO_EDGE, _LARGEST_EDGE, _COUNTING_EDGE = 100, 400, 3000, 1200
_SAMPLE_SIZE = (96, 96)
# Of 255: how far a coloured pixel's channels lie apart, and how far those of one shade may.
_COLOURED, _SHADE = 40, 4
_COLOURED_SHARE, _FLAT_COLOURS, _FLAT_SHARE = 0.03, 6, 0.8
# A name with a slogan has fewer letters than a pasted row of a table, and a name alone fewer than a parking ticket.
_LETTERS_OF_A_BANNER, _LETTERS_OF_A_LOGO = 60, 25
# A banner is at least this many times as wide as high, and a page or a receipt this many times as high as wide.
_BANNER_SHAPE, _UPRIGHT_SHAPE = 1.8, 1.25


def is_logo(content: bytes, content_type: str, name: str, is_shown: bool) -> bool:
    """Whether an attachment only decorates the mail. `is_shown` says that it stands in the body."""
    is_shown = is_shown or bool(_NAME_FROM_A_BODY.fullmatch(name))
    if not image.identify(content, ""):
        return is_shown and content_type in ("image/svg+xml", "image/x-icon", "image/vnd.microsoft.icon")
    try:
        with damage_reported("The picture"), Image.open(io.BytesIO(content)) as picture:
            if max(picture.size) <= _ICON_EDGE:
                return True
            return is_shown and _looks_like_a_logo(picture)
    except InputError:  # its own reader will say what is wrong
        return False


def _looks_like_a_logo(picture: Image.Image) -> bool:
    if max(picture.size) > _LARGEST_EDGE:
        return False
    flat = image.upright_on_white(picture)
    sample = np.asarray(flat.resize(_SAMPLE_SIZE, Image.Resampling.NEAREST)).reshape(-1, 3)
    is_coloured = (np.ptp(sample, axis=1) > _COLOURED).mean() > _COLOURED_SHARE
    # What may be a photograph or a scan is kept even if no letters are found, as they may be faint or handwritten.
    is_upright = picture.height > _UPRIGHT_SHAPE * picture.width
    if (is_upright and not is_coloured) or (picture.height >= _PHOTO_EDGE and (is_upright or not _is_drawn(sample))):
        return False
    if min(picture.size) >= _PHOTO_EDGE and not (is_coloured or picture.has_transparency_data):
        return False
    # Small print is enlarged, so that its letters stand apart.
    scale = min(2, _COUNTING_EDGE / max(flat.size))
    grey = flat.convert("L").resize((max(1, round(flat.width * scale)), max(1, round(flat.height * scale))))
    has_a_slogan = is_coloured and picture.width >= _BANNER_SHAPE * picture.height
    return ink.label_letters(np.asarray(grey)) < (_LETTERS_OF_A_BANNER if has_a_slogan else _LETTERS_OF_A_LOGO)


def _is_drawn(pixels: np.ndarray) -> bool:
    """Whether a few flat colours fill the picture, which they never do in a photograph."""
    counts = np.unique(pixels // _SHADE, axis=0, return_counts=True)[1]
    return bool(np.sort(counts)[-_FLAT_COLOURS:].sum() > _FLAT_SHARE * len(pixels))
