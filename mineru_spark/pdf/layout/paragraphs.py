"""Groups the lines of a column into paragraphs and listings."""

from itertools import groupby, pairwise

from mineru_spark.pdf.layout.contents import is_contents
from mineru_spark.pdf.layout.kinds import CAPTION, NOTE, SECTION_NUMBER
from mineru_spark.pdf.layout.lines import BULLETS, MARKER
from mineru_spark.pdf.layout.parts import Line, Region

_SENTENCE_ENDS = '.!?:;。！？：।"”’)'
# In ems: single spacing is about 1.2.
_USUAL_PITCH = 1.25


def line_pitch(runs: list[list[Line]]) -> float:
    """The page's distance between two lines of a paragraph, in ems."""
    pitches = [
        (b.base - a.base) / b.size
        for lines in runs
        for a, b in pairwise(lines)
        if abs(a.size - b.size) < 0.3
        and a.width > 12 * a.size
        and a.text[-1] not in _SENTENCE_ENDS
        and a.width > 0.8 * b.width
    ]
    pitches = sorted(pitch for pitch in pitches if 0.9 < pitch < 2.8)
    return pitches[len(pitches) // 2] if pitches and (len(pitches) > 2 or pitches[-1] < 1.8) else _USUAL_PITCH


def paragraphs(lines: list[Line], pitch: float, right: float, is_typed: bool) -> list[Region]:
    """`right` is the column's edge. A page that `is_typed` has all its text in a typewriter's font."""
    regions = []
    is_code = [not is_typed and _is_code(line) for line in lines]
    for at in range(1, len(lines)):  # a paragraph may end in a word of code
        before, line = lines[at - 1], lines[at]
        if is_code[at] and not is_code[at - 1] and before.text[-1] not in _SENTENCE_ENDS:
            is_code[at] = not (line.base - before.base < 1.1 * pitch * before.size and _was_full(before, line, right))
    for code, group in groupby(zip(lines, is_code, strict=True), lambda pair: pair[1]):
        run = [line for line, _ in group]
        groups = [[run[0]]]
        contents = not code and is_contents(run)
        for at, (before, line) in enumerate(pairwise(run), 2):
            if code:
                ends = line.base - before.base > 3.8 * line.size
            else:
                ends = _ends(groups[-1], line, run[at] if at < len(run) else None, pitch, right)
            if ends or (contents and before.text[-1].isdigit()):
                groups.append([])
            groups[-1].append(line)
        regions += [Region.of("code" if code else "text", each) for each in groups]
    return regions


def _is_code(line: Line) -> bool:
    words = line.words
    if not (words[0].typewriter or words[-1].typewriter) or words[0].text in BULLETS:
        return False
    return all(word.typewriter or not word.text.isascii() or word.text.isdecimal() for word in words)


def _was_full(before: Line, line: Line, right: float) -> bool:
    """Whether the next line's first word would not have fitted."""
    word = line.words[0]
    end = next((each for each in line.words[1:] if each.spaced), None)
    needed = (end.x0 if end else line.x1) - word.x0 if word.text[0] < "\u0e00" else 2 * line.size
    return before.x1 + needed + 0.6 * line.size > right


def _ends(paragraph: list[Line], line: Line, following: Line | None, pitch: float, right: float) -> bool:
    before, first, em = paragraph[-1], paragraph[0], max(line.size, paragraph[-1].size)
    step = (line.base - before.base) / em
    if step < 0.8 and min(line.width, before.width) < 0.5 * max(line.width, before.width):  # an index or a fraction
        return False
    ours, theirs = before.words[-1].tag, line.words[-1].tag
    # Some producers tag each line as a paragraph, and some a whole page.
    if ours and theirs and ours is not theirs and not (line.text[0].islower() and _was_full(before, line, right)):
        return True
    if (
        ours
        and ours is theirs
        and step < 1.1 * pitch
        and not MARKER.match(line.text)
        and abs(line.size - before.size) < 0.5
    ):
        return False
    if abs(line.size - before.size) > 0.07 * em and abs(_largest(line) - _largest(before)) > 0.07 * em:
        return True
    usual = (before.base - paragraph[-2].base) / em if len(paragraph) > 1 else max(pitch, _USUAL_PITCH)
    if (
        len(paragraph) == 1
        and following
        and abs((following.base - line.base) / em - step) < 0.05
        and line.text[0].islower()
    ):
        usual = min(step, 2.4)
    closed, full = before.text[-1] in _SENTENCE_ENDS, _was_full(before, line, right)
    if step > max(usual, 1.0) + (0.5 if full and not closed and line.text[0].islower() else 0.22):
        return True
    if line.words[-1].leftwards or before.words[-1].leftwards:
        return before.x0 > min(each.x0 for each in (*paragraph, line)) + 4 * em
    if marker := MARKER.match(line.text):
        hangs = line.x0 < before.x0 - 0.5 * em or (
            bool(MARKER.match(first.text)) and abs(line.x0 - first.x0) < 0.8 * em
        )
        if line.text[0] in BULLETS or closed or not full or hangs or (len(marker[0]) > 1 and len(line.phrases) > 1):
            return True
    if (CAPTION.match(line.text) or NOTE.match(line.text)) and (closed or not full):
        return True
    if line.words[0].size < 0.8 * line.size and line.words[0].base < line.base - 1 and (closed or not full):
        return True  # a footnote's mark
    bold_before, bold = before.share("bold") > 0.85, line.share("bold") > 0.85
    if bold_before != bold and (
        not full
        or (closed and bold)
        or (bold_before and len(paragraph) < 3 and not line.words[0].bold and not line.text[0].islower() and not closed)
    ):
        if (bold_before and first.share("bold") > 0.85) or (bold and (closed or not full)):
            return True
    is_centred = abs(line.x0 + line.x1 - before.x0 - before.x1) < 0.6 * em and abs(line.x0 - before.x0) > 0.3 * em
    if is_centred:
        return closed and not full and before.width < line.width
    indent = (line.x0 - before.x0) / em
    if indent > 0.6:
        hangs = len(paragraph) == 1 and (bool(MARKER.match(first.text)) or full)
        goes_back = following is not None and following.x0 < line.x0 - 0.6 * em and _was_full(line, following, right)
        return not (hangs and not (closed and goes_back)) and (closed or not full or indent > 6)
    if indent < -0.6 and len(paragraph) > 1:
        return closed or not full
    if full:
        return False
    is_short = before.x1 - first.x0 < 0.7 * (right - first.x0)
    stands_alone = is_short and (SECTION_NUMBER.match(first.text) or len(before.phrases) > 1 or len(line.phrases) > 1)
    return not line.text[0].islower() and (
        closed or bool(stands_alone) or (is_short and em < 1.15 * line.size and not bold)
    )


def _largest(line: Line) -> float:
    return max(word.size for word in line.words)
