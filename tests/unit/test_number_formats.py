"""A stored value is shown as its cell's number format has it."""

from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineru_spark.formats.sheets.formatting.codes import number_format
from mineru_spark.formats.sheets.sheet import tidy

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
SHOWN = [
    ("General", 0.1 + 0.2, "0.3"),
    ("General", 4006381333931, "4006381333931"),
    ("General", -0.00001, "-0.00001"),
    ('General" kg"', 2.5, "2.5 kg"),
    ("@", 1.125, "1.125"),
    ("0.00", 2.675, "2.68"),
    ("0", 2.5, "3"),
    ("0.00", -0.001, "0.00"),
    ("#,##0.00", -1234567.891, "-1,234,567.89"),
    ("#,###", 0, ""),
    ("#.##", 0.5, ".5"),
    (".00", 12.5, "12.50"),
    ("0.0#", 3, "3.0"),
    ("00000", 42, "00042"),
    ("000-00-0000", 12345678, "012-34-5678"),
    ("[<=9999999]###-####;(###) ###-####", 2125551234, "(212) 555-1234"),
    ("0.0%", 0.1255, "12.6%"),
    ('0"%"', 15, "15%"),
    ('#,##0.0,,"M"', 1250000, "1.3M"),
    ("#,##0,", 1234567, "1,235"),
    ("0.00E+00", 0.000123456, "1.23E-04"),
    ("0.0E+00", 9.99, "1.0E+01"),
    ("##0.0E+0", 12345, "12.3E+3"),
    ("# ?/?", 1.5, "1 1/2"),
    ("# ?/8", 0.375, "3/8"),
    ("?/?", 1.25, "5/4"),
    (ACCOUNTING, -150, "$(150.00)"),
    (ACCOUNTING, 0, "$-"),
    ('"$"#,##0', -5, "-$5"),
    ("#,##0.00 [$€-407];[Red]-#,##0.00 [$€-407]", -1234.5, "-1,234.50 €"),
    ("#,##0.00;#,##0.00-", -7, "7.00-"),
    ('[>=1000]0.0,"k";0', -5, "-5"),
    ("[>=100000]##\\,##\\,##0;##,##0", 1234567, "12,34,567"),
    (";;;", 5, ""),
    ("dd/mm/yyyy", 45356, "05/03/2024"),
    ("DD.MM.YY;@", 45356, "05.03.24"),
    ("dddd, mmmm d, yyyy", 45356, "Tuesday, March 5, 2024"),
    ("[$-407]d. mmmm yyyy", 45356, "5. März 2024"),
    ("yyyy-mm-dd", 59, "1900-02-28"),
    ("yyyy-mm-dd hh:mm:ss", 45356.999999999, "2024-03-06 00:00:00"),
    ("h:mm AM/PM", 0.5, "12:00 PM"),
    ("[h]:mm", 1.5625, "37:30"),
    ("[h]:mm", -0.25, "-6:00"),
    ("mm:ss.00", 61.25 / 86400, "01:01.25"),
    ("yyyy-mm-dd", 1e12, "1000000000000"),
]


@pytest.mark.parametrize(("code", "number", "text"), SHOWN)
def test_a_number_is_shown_by_its_format(code, number, text):
    assert tidy(number_format(code).show(float(number))[0]) == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.decimals(-(10**9), 10**9, places=4), st.integers(1, 3))
def test_halves_round_away_from_zero(number, decimals):
    rounded = number.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    assert number_format(f"#,##0.{'0' * decimals}").show(float(number))[0] == f"{rounded or abs(rounded):,}"


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*'0#?.,%;/"\\_*@ 8ymdhs[]', "E+", "[h]", "[<5]", "General", "AM/PM"])), st.floats())
def test_any_code_shows_any_number(tokens, number):
    text, value = number_format("".join(tokens)).show(number)
    assert text == "#NUM!" or value[0] == "d" or float(value[1:]) == number
