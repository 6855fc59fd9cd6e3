import pytest

from mineru_spark.core.text.line_joins import LineJoin, line_join

JOINED = {LineJoin.SPACE: "{} {}", LineJoin.NOTHING: "{}{}"}


def joined(text, context=""):
    before, after = text.split("|")
    how = line_join(before, after, context)
    return before[:-1] + after if how == LineJoin.DROP_HYPHEN else JOINED[how].format(before, after)


@pytest.mark.parametrize(
    "text", ["every au-|tumn", "die Über-|fahrt", "Wasser\u00ad|stand", "INTRO-|DUCTION", "ac-|cord"]
)
def test_a_broken_word_loses_its_hyphen(text):
    assert joined(text) == text.replace("-|", "").replace("\u00ad|", "")


@pytest.mark.parametrize(
    "text",
    [
        *["long-|term", "part-|time", "self-|addressed", "2010-|11", "COVID-|19", "Franco-|German", "up-to-|date"],
        *["e-|mail", "yes—|no", "港口每|年", "ห้อง|สมุด", "https://example.org/a-|b", "https://example.|org/a"],
    ],
)
def test_these_touch(text):
    assert joined(text) == text.replace("|", "")


@pytest.mark.parametrize("text", ["a|b", "pre-|and post-war", "a -|b", "항구는|매년", "see https://example.org/.|Then"])
def test_these_stay_apart(text):
    assert joined(text) == text.replace("|", " ")


def test_the_page_knows_better_than_the_word_list():
    assert joined("on-|line", "It is on-line and on-\nline.") == "on-line"
    assert joined("long-|term", "It is longterm and long-\nterm.") == "longterm"


def test_a_list_is_used_only_for_its_language():
    assert joined("Hand-|tag", "Das ist der Hand-\ntag und die Nacht.") == "Handtag"
