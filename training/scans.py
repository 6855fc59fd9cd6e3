"""Draws small scans of made-up lines, whose true text is known: prose, tills' slips, and words of other scripts."""

import io
import string
import subprocess
from dataclasses import dataclass
from functools import cache
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.generated import words
from mineru_spark.core.text.word_lists import known_words

_WIDTH, _HEIGHT, _MARGIN = 960, 640, 24
_FACES = (
    "Liberation Sans",
    "Liberation Serif",
    "Liberation Mono",
    "Liberation Sans Narrow",
    "DejaVu Sans",
    "DejaVu Serif",
    "DejaVu Sans Mono",
    "Noto Sans",
    "Noto Serif",
)
# The letters from which a script's words are made, and the face that has them. None is the line's own face.
_ALPHABETS = (
    ("ααεειιοοττσννηυρπκμλωδγχθφβςάέήίόύ", None),
    ("אבגדהוזחטיכלמנסעפצקרשתםן", "Noto Sans Hebrew"),
    ("กขคงจชดตถทนบปผพมยรลวสหอาเแไ", "Noto Sans Thai"),
)
_TILL_PATTERNS = (
    "9 9 x 9.99 9.99 0.00 99.99 99.90 999.00 $9.99 AA9.99 -9.99 9% @9% (9%) 9x9.99 999ml 900g 99AAA (9X99) AA AAA A.A. "
    "99/99/2099 99:99 99:99:99 99-99999999 000999999999 (999999-A) AA99/9A, No.99, #99999 A009-999999 99999 : *"
)
# Of the words, on one scan in three.
_FOREIGN_SHARE = 0.07


@dataclass
class Scan:
    """A grey picture at 200 dpi, and each line's text with the y of its middle."""

    grey: np.ndarray
    lines: list[tuple[float, str]]


def scan(seed: int) -> Scan:
    """The scan of a seed. A third are as clean as an office scanner's, and the rest are spoilt in several ways."""
    random = Random(seed)
    page, lines, y = Image.new("L", (_WIDTH, _HEIGHT), 255), [], _MARGIN
    face, size = random.choice(_FACES), random.randint(19, 34)
    write = random.choice((_prose, _slip))
    foreign_share = random.choice((0, 0, _FOREIGN_SHARE))
    language = random.choice(("en", "en", "en", "de", "fr", "es", "pt"))
    while (y := y + round(size * random.uniform(1.25, 1.6))) < _HEIGHT - _MARGIN:
        style = random.choice(("", "", "", "", ":bold", ":italic"))
        parts = [(text, face + style) for text in write(random, language).split()]
        parts = [_foreign(random, face) if random.random() < foreign_share else each for each in parts]
        lines.append((y - 0.3 * size, _draw_line(page, parts, y, size)))
    return Scan(_spoilt(np.asarray(page, np.float32), random), lines)


def mixed_scripts(seed: int) -> Scan:
    """The clean scan of a seed's English prose, in which every fourth word is of another script."""
    random = Random(f"mixed {seed}")
    page, lines, size = Image.new("L", (_WIDTH, _HEIGHT), 255), [], random.randint(24, 32)
    for y in range(_MARGIN + size, _HEIGHT - _MARGIN, round(1.4 * size)):
        face = random.choice(_FACES)
        parts = [(text, face) for text in _prose(random, "en").split()]
        parts[1::4] = [_foreign(random, face) for _ in parts[1::4]]
        lines.append((y - 0.3 * size, _draw_line(page, parts, y, size)))
    return Scan(cv2.GaussianBlur(np.asarray(page), (0, 0), random.uniform(0.4, 0.9)), lines)


def till_roll(seed: int) -> Scan:
    """The scan of a seed's receipt: narrow type from a printer of few dots, with abbreviations, units and codes."""
    random = Random(f"till {seed}")
    page, lines, y = Image.new("L", (_WIDTH, _HEIGHT), 255), [], _MARGIN
    face, size = random.choice([face for face in _FACES if "Serif" not in face]), random.randint(24, 34)
    while (y := y + round(size * random.uniform(1.2, 1.4))) < _HEIGHT - _MARGIN:
        parts = [(_till_word(random), face) for _ in range(random.randint(2, 6))]
        lines.append((y - 0.3 * size, _draw_line(page, parts, y, size)))
    narrow, dots = random.uniform(0.6, 1), random.uniform(13, 22) / size
    coarse = cv2.resize(np.asarray(page), None, fx=dots * narrow, fy=dots, interpolation=cv2.INTER_AREA)
    printed = cv2.resize(
        np.where(coarse < random.randint(140, 190), 0, 255).astype(np.float32), (round(_WIDTH * narrow), _HEIGHT)
    )
    return Scan(_spoilt(np.pad(printed, ((0, 0), (0, _WIDTH - printed.shape[1])), constant_values=255), random), lines)


def _till_word(random: Random) -> str:
    """A word, or one of the patterns, in which 9 stands for any digit and A for any capital."""
    if random.random() < 0.45:
        word = random.choice((random.choice(words.NOUNS), random.choice(_vocabulary("en"))))
        return random.choice((str.upper, str.title))(word[: random.choice((3, 4, 12, 12))]) + random.choice(
            ("", "", "", ":", ",", ".")
        )
    kinds = {"9": string.digits, "A": string.ascii_uppercase}
    return "".join(random.choice(kinds.get(each, each)) for each in random.choice(_TILL_PATTERNS.split()))


def _draw_line(page: Image.Image, parts: list[tuple[str, str]], y: int, size: int) -> str:
    """Draws as many of the words as fit, each in its face, and returns their text."""
    x, drawn = float(_MARGIN), []
    for text, face in parts:
        font = _font(face, size)
        if x + font.getlength(text) > _WIDTH - _MARGIN:
            break
        ImageDraw.Draw(page).text((x, y), text, 0, font, anchor="ls")
        x += font.getlength(text) + _font(parts[0][1], size).getlength(" ")
        drawn.append(text)
    return " ".join(drawn)


@cache
def _font(face: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_font_file(face), size)


@cache
def _font_file(face: str) -> str:
    return subprocess.run(["fc-match", "-f", "%{file}", face], capture_output=True, text=True, check=True).stdout


@cache
def _vocabulary(language: str) -> list[str]:
    return sorted(word for word in known_words(language) if len(word) < 11 and word.isalpha())


def _prose(random: Random, language: str) -> str:
    """A generated sentence, with some of its words replaced by any of a language's."""
    share = 0.2 if language == "en" else 0.6
    given = f"{words.sentence(random)} {words.sentence(random)}".split()[random.randrange(6) :]
    return " ".join(random.choice(_vocabulary(language)) if random.random() < share else each for each in given)


def _slip(random: Random, language: str) -> str:
    """A line of an invoice or a till's slip: names in capitals, codes, dates and amounts."""

    def name() -> str:
        return random.choice((str.upper, str.upper, str.title))(random.choice(_vocabulary(language)))

    def code() -> str:
        letters = "".join(random.choices(string.ascii_uppercase, k=random.randint(0, 3)))
        return letters + random.choice(("", "-")) * bool(letters) + str(random.randrange(10 ** random.randint(2, 9)))

    def figure() -> str:
        return words.figure(random, random.choice(words.FIGURE_KINDS))

    makers = (name, name, name, code, figure, figure, lambda: f"{name()}:", lambda: words.date(random))
    return " ".join(random.choice(makers)() for _ in range(random.randint(1, 7)))


def _foreign(random: Random, face: str) -> tuple[str, str]:
    """A word in Cyrillic, Arabic, Greek, Hebrew or Thai, with a face that can draw it."""
    kind = random.randrange(7)
    if kind == 0:
        return random.choice(_vocabulary("ar")), random.choice(("Noto Naskh Arabic", "Noto Sans Arabic"))
    letters, own_face = _ALPHABETS[kind % 3] if kind < 4 else (None, None)
    text = "".join(random.choices(letters, k=random.randint(3, 8))) if letters else random.choice(_vocabulary("ru"))
    return random.choice((str.lower, str.lower, str.title, str.upper))(text), own_face or face


def _spoilt(page: np.ndarray, random: Random) -> np.ndarray:
    """The page after any of: fading, a worn print head, blur, few pixels, noise and a fax's threshold."""
    noise, harm = np.random.default_rng(random.randrange(2**32)), max(0.0, random.uniform(-0.5, 1))
    ink = 1 - page / 255
    if harm and random.random() < 0.5:
        patches = cv2.resize(noise.random((_HEIGHT // 4, _WIDTH // 4), np.float32), (_WIDTH, _HEIGHT))
        ink *= (1 - 2.2 * harm * patches**2).clip(0, 1)
    if harm and random.random() < 0.4:
        ink *= np.repeat(noise.random(_WIDTH // 2) > 0.12 * harm, 2)
    ink = cv2.GaussianBlur(ink, (0, 0), 0.4 + 1.8 * harm * random.uniform(0.3, 1))
    scale = 1 - 0.65 * harm * random.uniform(0.3, 1)
    ink = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    ink += noise.normal(0, 0.015 + 0.06 * harm * random.random(), ink.shape)
    if random.random() < 0.2:
        ink = (ink > random.uniform(0.3, 0.45)).astype(np.float32)
    grey = (245 - ink * 240 * (1 - 0.5 * harm * random.random())).clip(0, 255).astype(np.uint8)
    Image.fromarray(grey).save(file := io.BytesIO(), "jpeg", quality=round(80 - 55 * harm * random.random()))
    return np.asarray(Image.open(file).resize((_WIDTH, _HEIGHT), Image.Resampling.BICUBIC))
