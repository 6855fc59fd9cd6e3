"""Which of their blocks' errors a page and a document take."""

from mineru_spark.core.labels import Reason
from mineru_spark.core.records import Error
from mineru_spark.worker.pages.routing import needs_model_error
from tests.support.assembling import block, document


def doubted(kind, content, reason):
    return block(kind, content, error=Error.caught(needs_model_error(reason)))


def picture(reason=Reason.LABELLED_PICTURE):
    return doubted("image", None, reason)


def test_unread_picture_means_that_nothing_else_is_amiss():
    sound = [block("text", "Tides."), picture(Reason.PICTURE_OF_TEXT)]
    assert (document(sound).status, document(sound).error.code) == ("partial", "unread_picture")
    both = document(sound, [picture(), block("text", "Depths."), doubted("equation", "a = b", Reason.DISPLAY_EQUATION)])
    assert [page.error.code for page in both.pages] == ["unread_picture", "needs_model"]
    assert both.error.code == "needs_model" and "Page index 1: Block index 2 (equation): " in both.error.message


def test_only_the_chunk_with_the_picture_is_incomplete():
    blocks = [
        block("title", "Tides"),
        picture(),
        block("text", "High."),
        block("title", "Depths"),
        block("text", "Low."),
    ]
    assert [chunk.complete for chunk in document(blocks).chunks] == [False, True]
