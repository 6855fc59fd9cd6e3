"""The deadlines of pieces that run beside each other."""

from hypothesis import given
from hypothesis import strategies as st

from mineru_spark.spark.job.job_pool import StaggeredDeadlines


def test_pieces_that_start_together_end_in_turn():
    deadlines = StaggeredDeadlines(60)
    assert [deadlines.seconds_for_next(1 / 4, now=100) for _ in range(4)] == [15, 30, 45, 60]
    assert deadlines.seconds_for_next(1 / 4, now=130) == 45


@given(st.lists(st.tuples(st.sampled_from([1 / 4, 1 / 2, 1]), st.integers(0, 100))))
def test_a_piece_gets_its_share_of_the_time_and_never_more_than_the_whole(pieces):
    deadlines, now = StaggeredDeadlines(60), 0
    for share, later in pieces:
        now += later
        assert 60 * share <= deadlines.seconds_for_next(share, now) <= 60
