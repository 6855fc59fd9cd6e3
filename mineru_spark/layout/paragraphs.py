"""Groups the lines of a column into paragraphs and listings."""

from itertools import groupby, pairwise

from mineru_spark.layout.block_types import CAPTION, NOTE, is_prose
from mineru_spark.layout.contents import entry_page_number
from mineru_spark.layout.judge.headings import numbering_of
from mineru_spark.layout.lines import BULLETS, MARKER
from mineru_spark.layout.parts import Line, Region

_SENTENCE_ENDS = '.!?:;。！？：।"”’)'
# In ems: single spacing is about 1.2.
_USUAL_PITCH = 1.25
# In ems: a long title in a table of contents wraps so far before the page numbers' edge.
_PAGE_NUMBERS_WIDTH = 8


class _LineBreak:
    """The facts that decide whether `line` continues `paragraph`, in a column whose edge is at `right`."""

    def __init__(self, paragraph: list[Line], line: Line, following: Line | None, right: float) -> None:
        self.paragraph, self.line, self.following, self.right = paragraph, line, following, right
        # The paragraph's last line so far, whether it ends a sentence, and whether it had no room for another word.
        self.before = paragraph[-1]
        self.ends_sentence, self.full = self.before.text[-1] in _SENTENCE_ENDS, _was_full(self.before, line, right)
        self.may_end = self.ends_sentence or not self.full
        self.in_lower_case = line.text[0].islower()


def line_pitch(runs: list[list[Line]]) -> float:
    """The page's distance between two lines of a paragraph, in ems."""
    pairs = (pair for lines in runs for pair in pairwise(lines) if pair[0].text[-1] not in _SENTENCE_ENDS)
    wrapped = ((a, b) for a, b in pairs if abs(a.size - b.size) < 0.3 and a.width > max(12 * a.size, 0.8 * b.width))
    pitches = sorted(pitch for a, b in wrapped if 0.9 < (pitch := (b.base - a.base) / b.size) < 2.8)
    return pitches[len(pitches) // 2] if pitches and (len(pitches) > 2 or pitches[-1] < 1.8) else _USUAL_PITCH


def paragraphs(lines: list[Line], pitch: float, right: float, all_monospace: bool) -> list[Region]:
    """Splits a column's lines into text regions, one for each paragraph, and code regions.

    `pitch` is the usual distance between lines in ems, and `right` is the column's edge. With `all_monospace`, as on a
    typewritten page, a monospace font is no sign of code.
    """
    regions = []
    is_code = [not all_monospace and _is_code(line) for line in lines]
    for at in range(1, len(lines)):  # a paragraph may end in a word of code
        before, line = lines[at - 1], lines[at]
        if is_code[at] and not is_code[at - 1] and before.text[-1] not in _SENTENCE_ENDS:
            is_code[at] = not (line.base - before.base < 1.1 * pitch * before.size and _was_full(before, line, right))
    for code, group in groupby(zip(lines, is_code, strict=True), lambda pair: pair[1]):
        run = [line for line, _ in group]
        groups = [[run[0]]]
        for at, (before, line) in enumerate(pairwise(run), 2):
            if code:
                ends = line.base - before.base > 3.8 * line.size
            else:
                ends = _ends_paragraph(groups[-1], line, run[at] if at < len(run) else None, pitch, right)
            if ends:
                groups.append([])
            groups[-1].append(line)
        regions += [Region.of("code" if code else "text", each) for each in groups]
    return regions


def _is_code(line: Line) -> bool:
    """Whether a line is in a monospace font, apart from numbers and signs outside ASCII."""
    words = line.words
    if not (words[0].monospace or words[-1].monospace) or words[0].text in BULLETS:
        return False
    return all(word.monospace or not word.text.isascii() or word.text.isdecimal() for word in words)


def _was_full(before: Line, line: Line, right: float) -> bool:
    """Whether the first word of `line` would not have fitted at the end of `before`."""
    word = line.words[0]
    end = next((each for each in line.words[1:] if each.spaced), None)
    needed = (end.x0 if end else line.x1) - word.x0 if word.text[0] < "\u0e00" else 2 * line.size
    return before.x1 + needed + 0.6 * line.size > right


def _ends_paragraph(paragraph: list[Line], line: Line, following: Line | None, pitch: float, right: float) -> bool:
    """Whether `line` begins another paragraph."""
    before = paragraph[-1]
    step = (line.base - before.base) / max(line.size, before.size)
    is_narrow = min(line.width, before.width) < 0.5 * max(line.width, before.width)
    if step < 0.8 and is_narrow and before.size < 2.2 * line.size:  # an index or a fraction
        return False
    is_entry = bool(entry_page_number(line))
    line_break = _LineBreak(paragraph, line, following, right - is_entry * _PAGE_NUMBERS_WIDTH * line.size)
    if (is_entry or not line_break.in_lower_case) and entry_page_number(before):
        return True
    if (by_tags := _ends_by_tags(line_break, step < 1.1 * pitch)) is not None:
        return by_tags
    if _changes_size(before, line) or step > _widest_step(line_break, step, pitch):
        return True
    if line.words[-1].right_to_left or before.words[-1].right_to_left:
        return before.x0 > min(each.x0 for each in (*paragraph, line)) + 4 * line.size
    return _opens_item(line_break) or _changes_weight(line_break) or _ends_by_shape(line_break)


def _ends_by_tags(line_break: _LineBreak, is_close: bool) -> bool | None:
    """Whether the file's tags end the paragraph here, or None if they do not decide.

    Some producers tag each line as a paragraph, and some a whole page.
    """
    before, line = line_break.before, line_break.line
    if not (before.words[-1].tag and line.words[-1].tag):
        return None
    if before.words[-1].tag is not line.words[-1].tag:
        return None if line_break.in_lower_case and line_break.full else True
    return False if is_close and abs(line.size - before.size) < 0.5 and not MARKER.match(line.text) else None


def _changes_size(*lines: Line) -> bool:
    """Whether lines differ in font size. Small capitals have two on one line, so the largest are compared too."""
    sizes = [line.size for line in lines], (max(word.size for word in line.words) for line in lines)
    return all(smaller < 0.93 * larger for smaller, larger in map(sorted, sizes))


def _widest_step(line_break: _LineBreak, step: float, pitch: float) -> float:
    """In ems, the furthest that the next line of this paragraph can be."""
    line, following, usual = line_break.line, line_break.following, max(pitch, _USUAL_PITCH)
    if len(line_break.paragraph) > 1:
        usual = (line_break.before.base - line_break.paragraph[-2].base) / line.size
    elif following and line_break.in_lower_case and abs((following.base - line.base) / line.size - step) < 0.05:
        usual = min(step, 2.4)
    # A tall formula pushes the lines of a sentence apart.
    return max(usual, 1.0) + (0.5 if line_break.in_lower_case and not line_break.may_end else 0.22)


def _opens_item(line_break: _LineBreak) -> bool:
    """Whether the line begins with a list marker, a caption's label or a footnote's mark, not in mid-sentence."""
    line, first = line_break.line, line_break.paragraph[0]
    if marker := MARKER.match(line.text):
        is_outdented = line.x0 < line_break.before.x0 - 0.5 * line.size
        is_next_item = bool(MARKER.match(first.text)) and abs(line.x0 - first.x0) < 0.8 * line.size
        is_tabbed = len(marker[0]) > 1 and len(line.phrases) > 1
        if line.text[0] in BULLETS or line_break.may_end or is_outdented or is_next_item or is_tabbed:
            return True
    has_mark = line.words[0].size < 0.8 * line.size and line.words[0].base < line.base - 1
    return line_break.may_end and (has_mark or bool(CAPTION.match(line.text) or NOTE.match(line.text)))


def _is_bold(line: Line) -> bool:
    """Whether a line is bold to its end, and so is not a run-in heading with the first word of its paragraph."""
    last = line.words[-1]
    return line.share("bold") > 0.85 and (last.bold or last.math or not last.text[0].isalpha())


def _changes_weight(line_break: _LineBreak) -> bool:
    """Whether a change to or from bold ends the paragraph, as a heading may have no space above or below it."""
    line, paragraph = line_break.line, line_break.paragraph
    if _is_bold(line):
        return line_break.may_end and not _is_bold(paragraph[-1])
    runs_on = line.words[0].bold or line_break.in_lower_case or line_break.ends_sentence or len(paragraph) > 2
    return _is_bold(paragraph[0]) and _is_bold(paragraph[-1]) and not (line_break.full and runs_on)


def _follows_run_in_heading(line_break: _LineBreak) -> bool:
    """Whether the line is the rest of a sentence that began after bold or italic words with a full stop."""
    words, first = line_break.before.words, line_break.line.words[0]
    lead = [word for word in words if word.bold or word.italic]
    is_lead = bool(lead) and lead[-1].text[-1] == "." and lead[-1] is not words[-1] and lead == words[: len(lead)]
    return is_lead and not (line_break.ends_sentence or first.bold or first.italic) and is_prose(line_break.line)


def _ends_by_shape(line_break: _LineBreak) -> bool:
    """Whether an indent, or a line that stops short, ends the paragraph."""
    before, line, first = line_break.before, line_break.line, line_break.paragraph[0]
    indent = (line.x0 - before.x0) / line.size
    if abs(line.x0 + line.x1 - before.x0 - before.x1) < 0.6 * line.size and abs(indent) > 0.3:  # centred
        return line_break.ends_sentence and not line_break.full and before.width < line.width
    if line_break.in_lower_case and not line_break.ends_sentence and abs(indent) < 3 and is_prose(before):
        return False
    if indent > 0.6:
        return _is_first_line_indent(line_break, indent)
    if indent < -0.6 and len(line_break.paragraph) > 1:
        return line_break.may_end
    if line_break.full or line_break.in_lower_case or _follows_run_in_heading(line_break):
        return False
    is_short = before.x1 - first.x0 < 0.7 * (line_break.right - first.x0)
    is_entry = bool(numbering_of(first.text)) or len(before.phrases) > 1 or len(line.phrases) > 1
    return line_break.ends_sentence or (is_short and (is_entry or not _is_bold(line)))


def _is_first_line_indent(line_break: _LineBreak, indent: float) -> bool:
    """Whether a line that is indented by so many ems begins a paragraph, and is not a hanging indent."""
    before, line, following = line_break.before, line_break.line, line_break.following
    has_number = MARKER.match(before.text) or (_is_bold(line) and numbering_of(before.text))
    hangs = len(line_break.paragraph) == 1 and (line_break.full or bool(has_number))
    goes_back = following and following.x0 < line.x0 - 0.6 * line.size and _was_full(line, following, line_break.right)
    return (line_break.may_end or indent > 6) and (not hangs or (line_break.ends_sentence and bool(goes_back)))
