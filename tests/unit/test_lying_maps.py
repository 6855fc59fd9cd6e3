"""A font whose map does not say what it draws is read right, or else never passes as `ok`."""

import re

import pytest

from tests.support.kinds import BODY, add_stream, embedded, pdf_object, put_lines, read, text_of
from tests.support.pdfs import changed, drawn
from tests.support.running import parse_file

LINES = [*BODY, "We sold 68,904 pears and 12,357 plums, and the ﬁrst ﬁeld moved by −4.6 points."]
SHOWN = " ".join(LINES).replace("ﬁ", "fi")
LIES = {
    "shifted to capitals": lambda c: chr(ord(c) - 29) if "A" <= c <= "z" else c,
    "shifted by one": lambda c: chr(ord(c) + 1) if "a" <= c < "z" else c,
    "digits shifted": lambda c: str((int(c) + 4) % 10) if c.isdigit() else c,
    "digits as letters": lambda c: chr(ord(c) + 17) if c.isdigit() else c,
    "minus as nothing": lambda c: "\0" if c == "−" else c,
    "minus as a space": lambda c: " " if c == "−" else c,
    "minus as a two": lambda c: "2" if c == "−" else c,
    "minus unmapped": lambda c: "" if c == "−" else c,
    "ligature as nothing": lambda c: "\0" if c == "ﬁ" else c,
    "ligature unmapped": lambda c: "" if c == "ﬁ" else c,
    "ligature as private use": lambda c: "\ue001" if c == "ﬁ" else c,
}


def set_in(font, lines=LINES):
    return drawn(lambda canvas, _: put_lines(canvas, lines, font=font, size=10))


def fonts_of(writer):
    fonts = (font.get_object() for font in writer.pages[0]["/Resources"]["/Font"].values())
    return [font for font in fonts if "/ToUnicode" in font]


def mapped(font_name, lie):
    def change(writer):
        for font in fonts_of(writer):
            honest = re.findall(r"(?m)^<(\w\w)> <(\w{4})>", font["/ToUnicode"].get_data().decode())
            told = [(code, lie(chr(int(character, 16)))) for code, character in honest]
            pairs = [f"<{code}> <{ord(character):04X}>" for code, character in told if character]
            head = f"1 begincodespacerange <00> <FF> endcodespacerange {len(pairs)} beginbfchar"
            font.update(pdf_object({"ToUnicode": add_stream(writer, "\n".join([head, *pairs, "endbfchar"]))}))

    return changed(set_in(embedded(font_name)), change)


def is_right(document):
    return text_of(document).replace("-", "−") == SHOWN


@pytest.mark.parametrize("font", ["Vera", "Liberation Serif"])
@pytest.mark.parametrize("lie", LIES)
def test_a_lie_is_put_right_or_flagged_and_sent_to_the_model(font, lie, server, model):
    pdf = mapped(font, LIES[lie])
    document = parse_file(pdf, mode="text")
    if not is_right(document):
        assert document.status != "ok", document.markdown
        assert document.pages[0].error
        assert parse_file(pdf, mode="auto", **model).pages[0].route in ("vlm", "hybrid")
        assert server.requests


@pytest.mark.parametrize(
    "font", ["Vera", "VeraBI", "DejaVu Serif", "Liberation Serif", "Liberation Serif Italic", "Liberation Sans"]
)
def test_an_honest_font_is_read_and_costs_no_request(font, server, model):
    pdf = mapped(font, str)
    assert text_of(read(pdf)).replace("-", "−") == SHOWN
    assert parse_file(pdf, mode="auto", **model).status == "ok"
    assert not server.requests


@pytest.mark.parametrize("font", ["Helvetica", "Times-Italic", "Courier"])
def test_capitals_and_part_numbers_are_no_lie(font):
    lines = ["ALL CRATES MUST BE RETURNED BY FRIDAY", "XK-7741 QZW 0098 BRT/56 JHG 3321 VVP 6090"]
    assert text_of(read(set_in(font, lines))) == " ".join(lines)


@pytest.mark.parametrize("name", ["ArialUnicodeMS", "ABCDEF+ArialUnicodeMS", "MonotypeCorsiva"])
def test_a_name_does_not_make_a_code_font(name):
    def rename(writer):
        for font in fonts_of(writer):
            font.update(pdf_object({"BaseFont": f"/{name}"}))
            font["/FontDescriptor"].update(pdf_object({"FontName": f"/{name}"}))

    assert read(changed(set_in(embedded("Vera"), BODY), rename)).markdown == " ".join(BODY)
