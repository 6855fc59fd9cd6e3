"""Single values and lists of them: by the schema's words, from examples, and from corrections."""

from dataclasses import replace
from functools import cache

import pytest
from pydantic import TypeAdapter

from mineru_spark.core.records import Error
from mineru_spark.extraction.corrections import Correction
from mineru_spark.extraction.extractor import Extractor, Known
from mineru_spark.extraction.learned import Learned, train
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.schema import load_schema
from mineru_spark.extraction.typed import is_same, typed_whole
from tests.support.invoices import invoice_pdf, invoice_values
from tests.support.office import word_file
from tests.support.pdfs import drawn, text_pdf
from tests.support.running import parse_file


def stored(content):
    parsed = parse_file(content, mode="text")
    return StoredDocument(parsed.pages, parsed.blocks, parsed.cells, parsed.fields, error=parsed.error)


@cache
def invoice(seed):
    return stored(invoice_pdf(seed))


def cited(document, schema, learned=None, known=None):
    extractor = Extractor(load_schema(schema), learned or Learned())
    return {each.field: each for each in extractor.extract(document, known)}


def values(document, schema, learned=None):
    return {field: each.value for field, each in cited(document, schema, learned).items()}


def test_the_shipped_schema_reads_an_invoice_with_no_examples():
    schema, found, right = load_schema("invoice"), cited(invoice(0), "invoice"), invoice_values(0)
    for field in (each for each in schema if not each.items):
        assert is_same(found[field.name].value, typed_whole(right.get(field.name), field), field), field.name
    number = found["invoice_number"]
    assert (number.text, number.page_index, number.source, number.needs_review) == (number.value, 0, "schema", False)
    assert number.bbox == pytest.approx([430 / 595, 94 / 842, 478 / 595, 104 / 842], abs=0.01)


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Rechnungsnummer: R-77",
            "Rechnungsdatum: 04.03.2026",
            "Fällig am 03.04.2026",
            "Nettobetrag 1.000,00 €",
            "Gesamtbetrag 1.190,00 €",
        ],
        ["Facture n° R-77 du 4 mars 2026", "Échéance : 3 avril 2026", "Total HT 1 000,00 €", "Total TTC 1 190,00 €"],
        [
            "Nº de factura: R-77",
            "Fecha: 4 de marzo de 2026",
            "Vencimiento: 3 de abril de 2026",
            "Base imponible: 1.000,00",
            "Total a pagar: 1.190,00",
        ],
        [
            "Order # 55120",
            "Invoice # R-77",
            "Due Apr 3, 2026",
            "Issued Mar 4, 2026",
            "Subtotal $1,000.00",
            "Amount due $1,190.00",
        ],
    ],
)
@pytest.mark.parametrize("make", [text_pdf, lambda lines: word_file(*lines)], ids=["pdf", "docx"])
def test_labels_in_four_languages(lines, make):
    found = values(stored(make(lines)), "invoice")
    wanted = {"invoice_number": "R-77", "invoice_date": "2026-03-04", "due_date": "2026-04-03", "net_total": "1000.00"}
    assert found.items() >= (wanted | {"total": "1190.00", "iban": None, "tax": None}).items()


def test_what_is_absent_is_null_and_needs_review_only_if_it_is_required():
    found = cited(invoice(0), "policy_number STRING NOT NULL, birth_date DATE, tip DECIMAL(9,2), vessel STRING")
    assert [(each.value, each.needs_review) for each in found.values()] == [(None, True), *[(None, False)] * 3]


def test_an_ambiguous_date_goes_to_review_with_its_other_reading():
    (found,) = cited(stored(text_pdf(["Invoice date: 03/04/2026"])), "invoice_date DATE").values()
    assert ({found.value, found.alternatives[0].value}, found.needs_review) == ({"2026-03-04", "2026-04-03"}, True)


def test_a_value_that_its_column_would_round_is_not_lost_in_silence():
    (found,) = cited(stored(text_pdf(["Unit price: $0.125"])), "unit_price DECIMAL(9,2)").values()
    assert (found.value, found.needs_review, "0.125" in found.reason) == (None, True, True)


def test_a_value_from_a_flagged_block_needs_review():
    flagged = [replace(each, error=Error("needs_model", "")) for each in invoice(0).blocks]
    total = cited(replace(invoice(0), blocks=flagged), "total DOUBLE")["total"]
    assert total.needs_review and "needs_model" in total.reason
    assert not cited(invoice(0), "total DOUBLE")["total"].needs_review


def test_a_forms_fields_ticks_and_enums():
    def draw(canvas, _):
        for at, label in enumerate(["Vessel name", "Insured", "Hazardous", "Payment method: Bank transfer"]):
            canvas.drawString(72, 700 - 40 * at, label)
        canvas.acroForm.textfield(name="vessel", value="Marie Louise", x=160, y=694, height=20)
        canvas.acroForm.checkbox(name="insured", checked=True, x=160, y=656, size=14)
        canvas.acroForm.checkbox(name="hazardous", checked=False, x=160, y=616, size=14)

    properties = {name: {"type": "boolean"} for name in ("insured", "hazardous", "urgent")}
    properties |= {"vessel_name": {"type": "string"}, "payment_method": {"enum": ["cash", "bank_transfer"]}}
    found = cited(stored(drawn(draw)), {"properties": properties})
    assert [each.value for each in found.values()] == ["true", "false", None, "Marie Louise", "bank_transfer"]
    assert found["vessel_name"].source == found["insured"].source == "embedded"


def test_a_contracts_terms_are_found_in_its_prose():
    text = (
        "This Agreement is made as of the 4th day of March, 2026 by and between Harbour Supplies, Inc. (the "
        "“Company”) and Jane Q. Public (the “Consultant”). The Consultant shall report within ten (10) days.",
        "The term of this Agreement is two (2) years. This Agreement is governed by the laws of the State of New "
        "York. Notices go to the Chief Executive Officer at the offices of the Company in Boston.",
    )
    schema = "effective_date DATE, term STRING, governing_law STRING COMMENT 'The state', parties ARRAY<STRING>"
    assert list(values(stored(word_file(*text)), schema).values()) == [
        *("2026-03-04", "2 years", "New York", "Harbour Supplies, Inc.", "Jane Q. Public")
    ]


def test_one_example_teaches_a_layout_and_what_was_learned_is_json():
    schema, berth = load_schema("berth STRING"), invoice_values(1)["berth"]
    assert values(invoice(1), "berth STRING") == {"berth": None}
    learned, not_found = train(schema, [("a", invoice(0), {"berth": invoice_values(0)["berth"]})])
    learned = TypeAdapter(Learned).validate_json(TypeAdapter(Learned).dump_json(learned))
    found = cited(invoice(1), "berth STRING", learned)["berth"]
    assert (found.value, found.source, not_found) == (berth, "examples", [])


def test_examples_give_an_accuracy_and_one_that_is_not_on_its_page_is_reported():
    examples = [(str(seed), invoice(seed), {"berth": invoice_values(seed)["berth"]}) for seed in range(6)]
    examples[5][2]["berth"] = "Z1"
    learned, (missing,) = train(load_schema("berth STRING"), examples)
    assert (learned.checked, missing.content_sha256, missing.value) == ({"berth": (6, 5)}, "5", "Z1")


def test_the_latest_correction_wins_and_is_cited_on_the_page():
    net = f"{invoice_values(0)['net_total']:.2f}"
    known = Known("a", corrections=[Correction("a", 2, {"total": net}), Correction("a", 1, {"total": "1", "x": "Oak"})])
    found = cited(invoice(0), "total DECIMAL(9,2), x DATE", known=known)
    total = found["total"]
    assert (total.value, total.source, total.confidence, total.needs_review) == (net, "correction", 1, False)
    assert total.text.replace(",", "") == f"£{net}"
    assert "corrected to 'Oak', which is no date" in found["x"].reason
