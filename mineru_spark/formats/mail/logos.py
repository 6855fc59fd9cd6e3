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
# In pixels. Nothing can be read in an icon, and no logo is sent as large as a photograph.
_ICON_EDGE, _PHOTO_EDGE, _COUNTING_EDGE = 100, 600, 1200
# A name with a slogan has fewer letters than a pasted row of a table, and a name alone fewer than a parking ticket.
_LETTERS_OF_A_BANNER, _LETTERS_OF_A_LOGO = 60, 25
# A banner is at least this many times as wide as high.
_BANNER_SHAPE = 2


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
    is_banner = picture.width >= _BANNER_SHAPE * picture.height
    if min(picture.size) >= _PHOTO_EDGE and not picture.has_transparency_data:
        return False
    if max(picture.size) > 4 * _COUNTING_EDGE:
        return False
    grey = image.upright_on_white(picture).convert("L")
    # Small print is enlarged, so that its letters stand apart.
    scale = min(2, _COUNTING_EDGE / max(grey.size))
    grey = grey.resize((max(1, round(grey.width * scale)), max(1, round(grey.height * scale))))
    return ink.label_letters(np.asarray(grey)) < (_LETTERS_OF_A_BANNER if is_banner else _LETTERS_OF_A_LOGO)
