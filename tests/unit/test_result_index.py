"""The index of stored results, and packed listings."""

from hypothesis import given
from hypothesis import strategies as st

from mineru_spark.spark.files import listing
from mineru_spark.spark.job.result_index import ResultIndex

HASHES = st.sets(st.sampled_from([digit * 64 for digit in "0178ef"] + ["f" * 8 + "0" * 56]))
NAMES = st.sampled_from("abcd")


@given(st.dictionaries(NAMES, HASHES), st.sets(NAMES), HASHES)
def test_exactly_the_files_with_a_hash_are_found(stored, removed, wanted):
    index = ResultIndex()
    for name, hashes in stored.items():
        index.add(name, hashes)
        assert name in index.files_of(hashes) or not hashes
    index.remove(removed)
    assert index.files_of(wanted) == {name for name, hashes in stored.items() if hashes & wanted} - removed


@given(st.lists(st.tuples(st.text(), st.integers(0, 2**40), st.integers(0, 2**42).map(lambda millis: millis / 1000))))
def test_a_packed_listing_comes_back_as_it_was(listed):
    assert list(listing.unpacked(listing.packed(listed))) == listed
