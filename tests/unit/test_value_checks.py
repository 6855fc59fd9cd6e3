"""The checks of a record's values against each other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineru_spark.extraction.checks import check_values, has_right_digits
from mineru_spark.extraction.page_text import DocumentText, StoredDocument
from mineru_spark.extraction.records import Citation, ValueSource, paths_of
from mineru_spark.extraction.schema import load_schema
from mineru_spark.extraction.single_values.pools import Pools
from tests.support.extracting import rows_pdf, stored

SCHEMA = load_schema(
    "Rechnungsdatum date, due_date date, period_from date, period_to date, iban string, net double, vat double, "
    "total double, items array<struct<qty: double, price: double, line_total: double>>"
)
ITEMS = [{"qty": "3", "price": "3.33", "line_total": "10.00"}, {"qty": "2", "price": "45.00", "line_total": "90.00"}]
SOUND = {"Rechnungsdatum": "2026-03-01", "due_date": "2026-03-31", "period_from": "2026-02-01"}
SOUND |= {"period_to": "2026-02-28", "iban": "GB82 WEST 1234 5698 7654 32", "net": "100.00", "vat": "19.00"}
SOUND |= {"total": "119.00", "items": ITEMS}


def checked(*rows, corrected=(), **changed):
    citations = {
        name: [
            Citation(path, part, confidence=0.8, source=ValueSource("correction" if name in corrected else "schema"))
            for path, part in paths_of(name, value).items()
        ]
        for name, value in (SOUND | changed).items()
    }
    check_values(citations, SCHEMA, Pools(DocumentText(stored(rows_pdf(rows)) if rows else StoredDocument())), None)
    return {each.field: each for own in citations.values() for each in own}


def flagged(cited):
    return {path for path, each in cited.items() if each.needs_review}


def test_values_that_pass_gain_confidence_and_sums_gain_most():
    cited = checked()
    assert not flagged(cited)
    assert 0.8 < cited["due_date"].confidence < 0.9 < cited["total"].confidence < cited["net"].confidence


@pytest.mark.parametrize(
    ("changed", "paths", "reason"),
    [
        ({"total": "191.00"}, {"net", "vat", "total"}, "net plus vat is 119.00, but total is 191.00"),
        ({"items": ITEMS[1:]}, {"items[0].line_total", "net"}, "add up to 90.00"),
        ({"items": [ITEMS[0], ITEMS[1] | {"qty": "7"}]}, {f"items[1].{each}" for each in ITEMS[0]}, "times"),
        ({"due_date": "2026-01-03"}, {"Rechnungsdatum", "due_date"}, "due_date is before Rechnungsdatum"),
        ({"period_to": "2026-01-28"}, {"period_from", "period_to"}, "period_to is before period_from"),
        ({"iban": "GB82 WEST 1234 5698 7654 23"}, {"iban"}, "IBAN's digits"),
    ],
)
def test_a_failed_check_flags_its_values(changed, paths, reason):
    cited = checked(**changed)
    assert flagged(cited) == paths
    assert all(reason in cited[each].reason and cited[each].confidence <= 0.5 for each in paths)


def test_a_correction_is_never_flagged():
    assert flagged(checked(total="191.00", corrected=["total"])) == {"net", "vat"}


def test_shipping_and_discounts_count_only_if_they_are_printed():
    rows = ("Shipping", "7.50"), ("Discount", "-2.00"), ("Weight", "4.00")
    assert not flagged(checked(*rows, total="124.50"))
    assert "total" in flagged(checked(*rows, total="123.00"))


def test_a_line_may_print_its_own_discount():
    items = [ITEMS[0], ITEMS[1] | {"price": "50.00"}]
    assert not flagged(checked(("Rope", "50.00", "10%", "90.00"), items=items))
    assert "items[1].price" in flagged(checked(("Rope", "50.00", "7%", "90.00"), items=items))


def test_lines_may_add_up_to_the_total_with_tax():
    assert not flagged(checked(net="84.03", vat="15.97", total="100.00"))


@given(st.integers(2, 21), st.integers(1, 9))
def test_any_one_wrong_digit_of_an_iban_is_seen(at, step):
    iban = "DE89370400440532013000"
    assert has_right_digits(iban)
    assert not has_right_digits(f"{iban[:at]}{(int(iban[at]) + step) % 10}{iban[at + 1 :]}")
