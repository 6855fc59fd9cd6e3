import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from mineru_spark.spark.job.pending import _rounds
from mineru_spark.spark.packs import pack


def sizes(count, *limits):
    plan = [pack(pa.table({"id": range(count), "new": [True] * count, "length": [1] * count}))]
    rounds = list(_rounds(plan, *limits))
    assert [row[0] for each in rounds for row in each] == list(range(count))
    return list(map(len, rounds))


def test_a_run_begins_and_ends_with_a_small_round():
    assert sizes(250, 8, 100, 20) == [8, 100, 100, 22, 20]
    assert sizes(230, 8, 100, 20) == [8, 100, 100, 22]
    assert sizes(200, 100, 100) == [100, 100]


@given(st.integers(0, 60), st.integers(1, 9), st.integers(9, 20), st.integers(0, 9))
def test_every_document_is_in_one_round(count, first, size, last):
    assert all(0 < each <= size for each in sizes(count, first, size, last))
