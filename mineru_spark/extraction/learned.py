"""All that examples taught about a schema, as data, and the training that makes it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mineru_spark.extraction.e_invoices.reading import EInvoice, e_invoice_in
from mineru_spark.extraction.e_invoices.taught_terms import TaughtTerms, embedded_value, learn_terms
from mineru_spark.extraction.items.fields import TaughtColumns
from mineru_spark.extraction.items.learning import learn_columns, not_printed
from mineru_spark.extraction.page_text import DocumentText, StoredDocument
from mineru_spark.extraction.records import Values
from mineru_spark.extraction.schema import Schema
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.single_values.ranking import Ranker
from mineru_spark.extraction.typed import is_same

# Raise this when values are found better, so that the next run learns and extracts again.
EXTRACTOR_VERSION = 1


@dataclass
class Learned:
    """It is stored as JSON. With nothing in it, the schema's own words decide."""

    rankers: dict[str, Ranker] = field(default_factory=dict)
    columns: dict[str, TaughtColumns] = field(default_factory=dict)
    terms: TaughtTerms = field(default_factory=dict)
    # For each field: how many examples have it, and how many of them were got right when they were left out.
    checked: dict[str, tuple[int, int]] = field(default_factory=dict)


@dataclass
class NotFound:
    """A value of an example that its document does not print."""

    content_sha256: str
    field: str
    value: str


@dataclass
class _Read:
    """An example with its document's candidates and XML."""

    content_sha256: str
    pools: Pools
    invoice: EInvoice | None
    values: Values


def train(schema: Schema, examples: Iterable[tuple[str, StoredDocument, Values]]) -> tuple[Learned, list[NotFound]]:
    """Learns from documents with their hashes and right values. A field that an example lacks is unknown there."""
    # scipy is slow to load, and tasks only apply what was learned.
    from mineru_spark.extraction.single_values.learning import FOLDS, Example, learn

    read = [_Read(sha256, Pools(DocumentText(each)), e_invoice_in(each.all_xml), own) for sha256, each, own in examples]
    learned, not_found = Learned(), []
    for wanted in schema:
        if not (known := [(each, each.values[wanted.name]) for each in read if wanted.name in each.values]):
            continue
        if wanted.items:
            pairs = [(each.pools, items or []) for each, items in known]
            learned.columns[wanted.name], are_right = learn_columns(wanted, pairs)
            missing = [list(not_printed(wanted, *pair)) for pair in pairs]
        else:
            own = [Example.of(each.pools.of(wanted), value, wanted) for each, value in known]
            learned.rankers[wanted.name], are_right = learn(wanted, own)
            missing = [[(wanted.name, value) for value in example.missing] for example in own]
        with_xml = {at: (each.invoice, value) for at, (each, value) in enumerate(known) if each.invoice}
        learned.terms |= (terms := learn_terms(wanted, list(with_xml.values())))
        for fold in range(min(FOLDS, len(known)) if with_xml else 0):
            of_others = learn_terms(wanted, [pair for at, pair in with_xml.items() if at % FOLDS != fold])
            for at, (invoice, value) in (each for each in with_xml.items() if each[0] % FOLDS == fold):
                if found := embedded_value(wanted, invoice, of_others):
                    are_right[at] = is_same(found, value, wanted)
                if is_same(embedded_value(wanted, invoice, terms), value, wanted):
                    missing[at] = []
        learned.checked[wanted.name] = len(are_right), sum(are_right)
        for (each, _), parts in zip(known, missing, strict=True):
            not_found += [NotFound(each.content_sha256, *part) for part in parts]
    return learned, not_found
