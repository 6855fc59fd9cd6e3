"""One story of changing, removing and forgetting documents, for each table format."""

import base64
import gzip
import zlib
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reportlab.lib.utils import ImageReader

import mineru_spark as ms
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.storage.locking.lock import writing
from mineru_spark.spark.storage.table import Location
from tests.support.pdfs import drawn, folder_of, picture_of, write_lines

SECRET = "Zebedee"


class Killed(BaseException):
    """Stands for the end of the process: no handler of errors takes it."""


def kill(*_):
    raise Killed


@contextmanager
def held_place(spark, folder, catalog_schema=None):
    """The place of an output that has only the tables that the test makes, with its lock held."""
    files, root = locate(spark, folder)
    with writing(files, root) as fence:
        yield Location(spark, files, root, fence, catalog_schema)


def contract(name, fee):
    """Its first and last words, which statistics would quote, hold the name."""

    def draw(canvas, _):
        for at, (heading, text) in enumerate(
            [(f"{name} Ltd", f"Client: {name}"), ("Fees", f"Total: {fee}"), ("Term", "One year.")]
        ):
            canvas.setFont("Helvetica-Bold", 14 if at else 20)
            canvas.drawString(72, 700 - 70 * at, heading)
            write_lines(canvas, [text], 675 - 70 * at)
        canvas.grid([72, 172, 272, 372], [480, 455, 430, 405])
        for y, row in enumerate([("Who", "May", "June"), (name, "1,200.5", "7"), ("Rest", "(3)", "-")]):
            for x, cell in enumerate(row):
                canvas.drawString(80 + 100 * x, 463 - 25 * y, cell)
        canvas.drawImage(ImageReader(picture_of(drawn(lambda *_: None), 10).point(lambda _: 90)), 72, 200, 120, 120)

    return drawn(draw)


def _unpacked(path):
    """A file's bytes, and all that can be unpacked from them."""
    data = path.read_bytes()
    yield data
    if data.startswith(b"PAR1"):
        yield repr(pq.ParquetFile(pa.BufferReader(data)).read().to_pylist()).encode()
    elif data.startswith(b"\x1f\x8b"):
        yield gzip.decompress(data)
    elif data.startswith(b"Obj\x01"):  # Avro: deflated blocks, each after the file's marker and two numbers
        for block in data.split(data[-16:])[1:-1]:
            start = [at for at, byte in enumerate(block[:20]) if byte < 0x80][1] + 1
            yield zlib.decompressobj(-15).decompress(block[start:])


def files_holding(folder, text=SECRET):
    needles = text.encode(), text.encode().hex().encode(), base64.b64encode(text.encode())[:-4]
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in files if any(needle in data for data in _unpacked(path) for needle in needles))


def change_remove_and_forget(spark, folder, output, stored_in, format, changed_chunks=None):
    """`changed_chunks` gives the ids of the rows of `chunks` that its last commit touched."""

    def parse(files, **options):
        pdfs = ms.read_pdfs(spark, folder_of(folder, files))
        return ms.parse(pdfs, output, format=format, mode="text", images=True, **options)

    live, removed = folder / f"{SECRET}.pdf", folder / "removed.pdf"
    files = {live.name: contract(SECRET, 10), removed.name: contract(f"{SECRET} Junior", 5)}
    run = parse(files | {"other.pdf": contract("Anna", 20), "copy.pdf": contract("Anna", 20)})
    before = {row.chunk_id for row in run.chunks.collect()}
    run = parse({live.name: contract(SECRET, 11)})
    new = [row for row in run.chunks.collect() if row.chunk_id not in before]
    assert [row.text for row in new] == ["## Fees\n\nTotal: 11"]
    if changed_chunks:  # a crop's name changes with its file, and so does the link to it
        (linking,) = (row for row in run.chunks.collect() if row.doc_id == new[0].doc_id and "![](" in row.text)
        assert changed_chunks() == {new[0].chunk_id, linking.chunk_id}
    assert (
        run.chunks.selectExpr("doc_id", "explode(block_ids) block_id")
        .join(run.blocks, ["doc_id", "block_id"], "anti")
        .isEmpty()
    )
    assert sorted(row.number for row in run.fields.where("name = 'total'").collect()) == [5, 11, 20, 20]
    frame = run.table_frame(run.cells.where("text = 'Anna'").first().table_id)
    assert frame.dtypes == [("Who", "string"), ("May", "double"), ("June", "bigint")]
    assert list(map(tuple, frame.collect())) == [("Anna", 1200.5, 7), ("Rest", -3, None)]

    removed.unlink()
    parse({}, delete_missing=True)
    assert files_holding(stored_in, f"{SECRET} Junior")
    with pytest.warns(RuntimeWarning, match="still in the input|has the same bytes"):
        done = ms.forget(spark, output, [live, removed, f"file:{folder}/copy.pdf"])
    assert (len(done.erased), done.kept_for) == (3, {f"file:{folder}/copy.pdf": f"file:{folder}/other.pdf"})
    assert (len(done.still_in_input), done.results_erased, done.history_ended, done.remains) == (
        2,
        3,
        format != "parquet",
        [],
    )
    assert files_holding(stored_in) == []
    crops = {f"images/{path.name}" for path in stored_in.rglob("*.jpg")}
    assert crops and crops == {row.image_path for row in run.blocks.collect()} - {None}
    assert (run.documents.count(), run.cells.count()) == (1, 9)
    return parse
