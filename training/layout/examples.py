"""Makes the judge's examples of a labelled document: each question that its pages raise, with the true answer."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from mineru_spark.core.boosted_trees import BoostedTrees, Features
from mineru_spark.core.page_facts import SurveyDrawing
from mineru_spark.formats.pdf.opening import open_window
from mineru_spark.formats.pdf.survey import evidence, survey
from mineru_spark.formats.pdf.tags import read_tags
from mineru_spark.formats.pdf.text_layer import page_content
from mineru_spark.layout.check import flowing_text
from mineru_spark.layout.geometry import regions_from_geometry
from mineru_spark.layout.judge.column_features import column_features
from mineru_spark.layout.judge.judge import Judge
from mineru_spark.layout.judge.line_features import line_pair_features
from mineru_spark.layout.judge.row_features import row_features
from mineru_spark.layout.judge.table_features import table_features
from mineru_spark.layout.judge.text_features import text_features
from mineru_spark.layout.lines import lines_of, phrases_of
from mineru_spark.layout.order import flows
from mineru_spark.layout.parts import Line, Region
from mineru_spark.layout.tables.areas import Area, aligned_areas, framed_areas, zones
from mineru_spark.layout.tables.columns import possible_bounds, table_pieces
from mineru_spark.layout.tables.grid import Grid, outline_of, rules_in
from mineru_spark.layout.tables.line_items import inner_tables
from mineru_spark.layout.tables.readings import Proposal, readings
from mineru_spark.words.parts import Graphics, PageContent, Word
from training.layout import answers, damage
from training.layout.truth import TrueTable, tokens_of, truth_of

_DRAWING = SurveyDrawing(max_image_megapixels=1000)
# Of the pages, but for receipts, which are mostly scans.
_SHARE_LIKE_SCANS = 0.15
# Of the tables. No generator leaves one blank.
_SHARE_OF_WORKSHEETS = 0.3
# A damaged reading counts for less, or the judge would think faults more common than they are.
_WEIGHT_OF_DAMAGED = 0.3
# Most wrong readings lose to a better one, and `confidence` is to hold for those that win.
_WEIGHT_OF_WRONG = 0.5
NEVER = BoostedTrees({"features": ["rows"], "bias": -9.0, "trees": [[[0.0]]]})


class Example(NamedTuple):
    """One of the judge's questions, by its name, with what was measured and the true answer."""

    question: str
    features: Features
    answer: bool
    weight: float = 1.0


@dataclass
class LabelledPage:
    """A page's upright words and tagged tables, the true tables that it has a part of, and its zones of lines."""

    content: PageContent
    tagged: list[Region]
    tables: list[TrueTable]
    true_text: str | None
    seed: str

    def __post_init__(self) -> None:
        self.phrases = phrases_of(self.content.words)
        self.tokens = tokens_of(" ".join(each.text for each in self.phrases))
        self.tables = [each for each in self.tables if (each.tokens & self.tokens).total() > 0.4 * each.tokens.total()]
        columns = (lines_of(flow) for flow in flows(list(self.phrases), self.content.em, []))
        every = (*map(lines_of, zones(self.phrases, self.content)), *columns)
        self.zones = list({tuple(line.words[0] for line in lines): lines for lines in every}.values())
        self.runs = [[(table, answers.lines_of_table(lines, table)) for table in self.tables] for lines in self.zones]

    def true_runs(self, *, with_forms: bool = False) -> Iterator[tuple[TrueTable, list[Line]]]:
        """Yields each true table with its lines in the zone that has the most of it."""
        found: dict[TrueTable, list[Line]] = {}
        for lines, runs in zip(self.zones, self.runs, strict=True):
            for table, run in runs:
                options = (found.get(table, []), [lines[at] for at in run])
                found[table] = max(options, key=lambda each: sum(len(line.words) for line in each))
        return ((table, lines) for table, lines in found.items() if (table.grid or with_forms) and len(lines) > 1)


def labelled_pages(pdf: Path, cache: Path, seed: int) -> list[LabelledPage]:
    """A document's pages that have a sound text layer. They are kept in `cache`, as they are slow to make."""
    if (kept := cache / f"{seed}-{pdf.parent.name}-{pdf.stem}.pickle").exists():
        return pickle.loads(kept.read_bytes())
    pages, truth = [], truth_of(pdf)
    for index, (page, tagged) in enumerate(words_of_pages(pdf.read_bytes())):
        name = f"{seed} {pdf.name} {index}"
        page.words = [word for word in page.words if not (word.turns or word.slanted)]
        if not tagged and (random := Random(name)).random() < (0.7 if "receipt" in name else _SHARE_LIKE_SCANS):
            page = damage.as_scanned(page, random)
        pages += [LabelledPage(page, tagged, truth.tables, truth.text, name)] if page.words else []
    kept.write_bytes(pickle.dumps(pages))
    return pages


def words_of_pages(pdf: bytes) -> Iterator[tuple[PageContent, list[Region]]]:
    """Yields the content and the tagged tables of each page with a sound text layer."""
    for index in range(len(open_window(pdf))):
        if not ((seen := survey(pdf, index, _DRAWING)).blank or seen.unsound):
            content = page_content(pdf, index, _DRAWING)
            yield content, read_tags(evidence(pdf, index, _DRAWING).page, content.words)


def line_examples(page: LabelledPage) -> Iterator[Example]:
    """Whether lines are in one table, and where a table's columns and rows begin."""
    holders = {word: table for table, lines in page.true_runs(with_forms=True) for line in lines for word in line.words}
    for lines, runs in zip(page.zones, page.runs, strict=True):
        tables = [{holders[word] for word in line.words if word in holders} for line in lines]
        for at, features in enumerate(line_pair_features(lines, page.content.graphics)):
            together = any(at in run and at + 1 in run for _, run in runs)
            # Lines that are only in part a table's are for the judge of whole readings to refuse.
            if together or tables[at].isdisjoint(tables[at + 1]):
                yield Example("lines_together", features, together)
    for table, lines in page.true_runs(with_forms=True):
        inner = inner_tables(lines) if table.is_nested else []
        for part in ([line for line in lines if not any(line in each for each in inner)], *inner):
            yield from _grid_examples(part, table, page.content.graphics)


def _grid_examples(lines: list[Line], table: TrueTable, graphics: Graphics) -> list[Example]:
    """Whether each gap in a true table parts two columns, and whether each of its lines begins a row."""
    outline = outline_of(lines, None)
    rules = rules_in(outline, lines, graphics)
    rows = table_pieces(lines, rules.vertical_rules)
    ruled, gaps = possible_bounds(rows, rules.vertical_rules)
    truths = answers.column_gaps(rows, ruled, gaps, table)
    examples = [Example("column_gaps", *each) for each in zip(column_features(rows, ruled, gaps), truths, strict=True)]
    grid = Grid(lines, rows, sorted([*ruled, *compress(gaps, truths)]), rules, outline)
    if grid.bounds and len(lines) > 1 and (starts := answers.row_starts(lines, table)):
        features = row_features(grid.lines, grid.crossed, grid.is_boxed)
        examples += [Example("row_starts", *each) for each in zip(features, starts, strict=True)]
    return examples


def table_examples(page: LabelledPage, judge: Judge) -> Iterator[Example]:
    """What is true of each reading that is proposed, and of some that lack a part or are damaged."""
    content, random = page.content, Random(page.seed)
    found = (
        framed_areas(page.phrases, content),
        *(aligned_areas(each, content, judge.lines_together) for each in page.zones),
    )
    areas = [area for some in found for versions in some for area in versions]
    distinct = {(area.frame, *(each for line in area.lines for each in line.phrases)): area for area in areas}
    proposals = [each for area in distinct.values() for each in readings(area, content.graphics, judge)]
    weighted = [(each, 1.0) for each in (*map(Proposal, page.tagged), *proposals)]
    for _, lines in page.true_runs():
        if whole := next(readings(Area(lines), content.graphics, judge), None):
            header = {word for cell in whole.table.cells if cell.is_header for word in cell.words}
            rest = [line for line in lines[1:] if line.words[0] not in header] if random.random() < 0.6 else lines[:-1]
            short = readings(
                Area(rest or lines, None, random.uniform(0.4, 1), random.uniform(0, 0.8)), content.graphics, judge
            )
            given = [Proposal(whole.table), Proposal(damage.with_merged_cells(whole.table, random))]
            weighted += [(each, 1.0) for each in islice(short, 1)] + [(each, _WEIGHT_OF_DAMAGED) for each in given]
            if header and random.random() < _SHARE_OF_WORKSHEETS:
                yield from _worksheet_examples(whole.table, page, random)
    for proposal, weight in weighted:
        if verdict := answers.verdict_on(proposal.table, page.tables, page.tokens):
            features = table_features(proposal, page.phrases, content)
            asked = list(verdict._asdict().items())[: None if verdict.is_grid else 2]
            yield from (Example(name, features, yes, weight * (1 if yes else _WEIGHT_OF_WRONG)) for name, yes in asked)


def _worksheet_examples(table: Region, page: LabelledPage, random: Random) -> Iterator[Example]:
    """A ruled table that is still to be filled in is a table, and rightly read."""
    own = set(table.words)
    others = [each for each in page.phrases if each.words[0] not in own]
    blank = Proposal(damage.as_worksheet(table), random.choice(("lines", "grid")), random.uniform(0.1, 1))
    if (features := table_features(blank, others, page.content))["rules_at_ends"] == 2:
        yield from (Example(question, features, True) for question in answers.Verdict._fields)


def text_examples(page: LabelledPage, judge: Judge) -> Iterator[Example]:
    """Whether each region is running text in order, in the page's reading and at times in a damaged one."""
    content, random = page.content, Random(page.seed)
    in_tables: set[Word] = {
        word
        for table, lines in page.true_runs()
        if len(lines) > 2 and not table.reads_as_lines
        for line in lines
        for word in line.words
    }
    versions, draw = [(regions_from_geometry(content, page.tagged, judge), 1.0)], random.random()
    if draw < 0.3 and page.tables:
        versions.append(
            (regions_from_geometry(content, [], replace(judge, is_table=NEVER, is_grid=NEVER)), _WEIGHT_OF_DAMAGED)
        )
    elif draw > 0.5 and page.true_text:
        versions.append((damage.read_across(content), _WEIGHT_OF_DAMAGED))
    for regions, weight in versions:
        texts = flowing_text(regions)
        misread = answers.misread_texts(texts, in_tables, page.true_text)
        for features, is_wrong in zip(text_features(texts, content), misread, strict=True):
            yield Example("text_right", features, not is_wrong, weight * (_WEIGHT_OF_WRONG if is_wrong else 1))
    if 0.45 < draw < 0.5 and len(content.words) > 100:
        texts = flowing_text(regions_from_geometry(damage.scattered(content, random), [], judge))
        yield from (Example("text_right", each, False, _WEIGHT_OF_DAMAGED) for each in text_features(texts, content))
