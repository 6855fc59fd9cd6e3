"""Has the judge weigh the readings of a page's tables, and chooses the best of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from mineru_spark.core.boosted_trees import LIKELY
from mineru_spark.layout.contents import entry_page_number
from mineru_spark.layout.judge.judge import Judge, confidence_of
from mineru_spark.layout.judge.table_features import table_features
from mineru_spark.layout.lines import lines_of
from mineru_spark.layout.parts import Line, Region
from mineru_spark.layout.tables.areas import Area, aligned_areas, framed_areas, zones
from mineru_spark.layout.tables.readings import Proposal, readings
from mineru_spark.words.parts import PageContent, Word

# A part of a table may look whole. So more cells count for a reading, and a whole that is nearly as sure beats a part.
_WEIGHT_OF_SIZE, _NEARLY_AS_SURE = 0.4, 0.7
# To save time, words with a reading as sure as this get no other, and nor does an area as unlike a grid as this.
_SURE, _HOPELESS = 0.8, 0.15
# A reading as sure as this is taken even of a form, and its parts are not tried by themselves.
_FAIR = 0.62
# In ems. A till's roll is narrower than this, and the paper of letters is wider.
_TILL_ROLL = 32


class _Judged(NamedTuple):
    """A reading that is worth keeping. `cells` counts the filled ones in rows that have several."""

    table: Region
    words: set[Word]
    cells: int
    confidence: float
    merit: float
    # Whether it is likelier a table than a form, and whether rules or tags give its outline.
    is_table: bool
    has_outline: bool

    @property
    def stands_alone(self) -> bool:
        """Whether it can be taken before the page's columns are known."""
        return self.is_table or self.has_outline


@dataclass
class TableSearch:
    """Finds tables among a page's `phrases`."""

    phrases: list[Line]
    page: PageContent
    judge: Judge
    # The readings of each area that has been read, by its phrases.
    _read: dict[tuple[Line, ...], list[_Judged]] = field(default_factory=dict)

    def on_page(self, tagged: list[Region]) -> list[Region]:
        """The tables that can be found before the page is cut into columns. `tagged` are those that the file declares.

        Without a frame, a form or a doubtful table is left for later, since it may be read better within its column.
        """
        found = [each for table in tagged for each in self.judged([Proposal(table)], has_outline=True)]
        self._add(framed_areas(self.phrases, self.page), found)
        for number, zone in enumerate(zones(self.phrases, self.page)):
            # A table's header may stand above its frame, so the whole page is tried beside all but sure tables.
            settled = _words_of(
                each
                for each in found
                if each.confidence > (_SURE if each.is_table and not number else _FAIR) and each.stands_alone
            )
            if 2 * len(rest := [each for each in zone if each.words[0] not in settled]) > len(zone) * bool(number):
                self._add(aligned_areas(lines_of(rest), self.page, self.judge.lines_together), found)
        chosen = _best([each for each in found if each.stands_alone])
        return [each.table for each in chosen if each.has_outline or each.confidence > LIKELY]

    def in_column(self, lines: list[Line]) -> list[Line | Region]:
        """A column's lines, with those of each table replaced by one region."""
        found = self._add(aligned_areas(lines, self.page, self.judge.lines_together), [])
        tables = {word: each.table for each in _best(found) for word in each.words}
        return list(dict.fromkeys(tables.get(line.words[0], line) for line in lines))

    def in_area(self, area: Area, given: Region | None) -> Region | None:
        """The best reading of an area that is said to be a table, which may be the `given` one."""
        found = self._add([[area]], self.judged([Proposal(given)] if given else [], has_outline=True))
        return next((each.table for each in _best(found)), None)

    def judged(self, proposals: Iterable[Proposal], *, has_outline: bool) -> list[_Judged]:
        """Sets the confidence of one area's readings, and returns those that are worth keeping."""
        judge, found, is_wide = self.judge, [], self.page.size[0] > _TILL_ROLL * self.page.em
        for proposal in proposals:
            features, table = [table_features(proposal, self.phrases, self.page)], proposal.table
            if features[0]["is_contents"] and entry_page_number(table.lines[0]):  # with no header; contents.py reads it
                break
            (is_grid,), (right,) = judge.is_grid.chances(features), judge.table_right.chances(features)
            table.confidence = confidence = confidence_of(is_grid * right)
            is_table = is_grid > LIKELY and judge.is_table.chances(features)[0] > LIKELY
            # A form in doubt is as well read line by line, and so are two rows or columns, and a till's receipt.
            if confidence > _FAIR or (
                is_table and is_wide and min(features[0]["rows"], features[0]["fullest_row"]) > 2
            ):
                cells = sum(
                    count for count in Counter(each.row for each in table.cells if each.words).values() if count > 1
                )
                merit = is_grid * (right + judge.table_exact.chances(features)[0]) * (1 + cells) ** _WEIGHT_OF_SIZE
                found.append(_Judged(table, set(table.words), cells, confidence, merit, is_table, has_outline))
            if is_grid < _HOPELESS or confidence > _SURE or not (is_table or has_outline or right > _HOPELESS):
                break
        return found

    def _add(self, areas: Iterable[list[Area]], found: list[_Judged]) -> list[_Judged]:
        """Adds to `found` the readings of each area's versions, unless its words have a good enough one already."""
        for versions in areas:
            words = {word for line in versions[0].lines for word in line.words}
            if _words_of(each for each in found if each.confidence > _SURE and each.stands_alone).isdisjoint(
                words
            ) and not any(words < each.words and each.confidence > _FAIR for each in found):
                for area in versions:
                    if (key := tuple(each for line in area.lines for each in line.phrases)) not in self._read:
                        proposals = readings(area, self.page.graphics, self.judge)
                        self._read[key] = self.judged(proposals, has_outline=bool(area.frame))
                    found += self._read[key]
        return found


def _words_of(found: Iterable[_Judged]) -> set[Word]:
    return set[Word]().union(*(each.words for each in found))


def _best(found: list[_Judged]) -> list[_Judged]:
    """The readings of most merit that share no word. One that is a part of a nearly as sure one is left out."""
    chosen, taken = [], set[Word]()
    for part in sorted(found, key=lambda each: -each.merit):
        least = max(LIKELY, _NEARLY_AS_SURE * part.confidence)
        wholes = (each.words for each in found if each.cells > part.cells + 2 and each.confidence > least)
        if taken.isdisjoint(part.words) and not any(part.words < each and taken.isdisjoint(each) for each in wholes):
            chosen.append(part)
            taken |= part.words
    return chosen
