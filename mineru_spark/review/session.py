"""One sitting of a reviewer: the documents in their order, made ready ahead of time, and the steps to undo."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from mineru_spark.core.errors import UsageError
from mineru_spark.review.decisions import Decision, OpenDocument
from mineru_spark.review.store import Store, StoredRecord

# A batch takes Spark seconds, and a reviewer minutes. The next is loaded once less than a whole one is left.
BATCH = 20
# So many of the coming documents have their pictures drawn, and so many pages of the present one.
_DRAWN_AHEAD = 3
# A reviewer can go back, or undo, this many documents. Earlier ones leave the memory.
KEPT_BEHIND = 50


class _Waiting:
    """A loaded document, which is opened by the first thread that needs it."""

    def __init__(self, record: StoredRecord, store: Store) -> None:
        self._record, self._store, self._lock = record, store, threading.Lock()
        self._opened: OpenDocument | None = None

    def opened(self) -> OpenDocument:
        with self._lock:
            self._opened = self._opened or OpenDocument(self._record, self._store)
            return self._opened

    def draw(self, page_index: int | None = None) -> None:
        """Draws a page, by default the one that is shown first."""
        for index in self.opened().pages_in_doubt[:1] if page_index is None else [page_index]:
            self.opened().pages.view(index)


class Session:
    """The documents of a review by their positions, from 0. Its methods may block, and suit several threads."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.RLock()
        self._loader, self._drawer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._documents: dict[int, _Waiting] = {}
        # The content of each position so far.
        self._contents: list[str] = []
        self._with_sure = self._is_at_end = False
        self._in_doubt: int | None = None
        # The position of each decision that stands, and of those that can still be undone.
        self._decided: list[int] = []
        self._undoable: list[int] = []
        self._position, self._drawings = 0, list[Future[None]]()
        self._loading = self._loader.submit(self._load)

    @property
    def decisions(self) -> int:
        return len(self._decided)

    @property
    def documents_decided(self) -> int:
        return len(set(self._decided))

    def close(self) -> None:
        for each in (self._loader, self._drawer):
            each.shutdown(cancel_futures=True)

    def show(self, position: int | None = None) -> dict[str, Any]:
        """Goes to a document, by default the one last shown. After the last, the view has no `document`."""
        position = self._position if position is None else position
        while position >= len(self._contents) and (loading := self._load_more()):
            loading.result()
        with self._lock:
            self._position = position = max(min(position, len(self._contents)), min(self._documents, default=0))
            self._documents = {at: each for at, each in self._documents.items() if at >= position - KEPT_BEHIND}
            self._undoable = [at for at in self._undoable if at in self._documents]
            if len(self._contents) - position < BATCH:
                self._load_more()
            self._draw_ahead([])
        return self._view(position)

    def go_on_to_sure(self) -> dict[str, Any]:
        """Adds the documents that need no review, and shows the first."""
        with self._lock:
            self._with_sure, self._is_at_end = True, False
        return self.show()

    def page(self, position: int, page_index: int) -> dict[str, Any]:
        document = self._at(position)
        view = document.pages.view(page_index)
        following = [each for each in document.pages.indexes if each > page_index][:1]
        self._draw_ahead([*document.pages_in_doubt[:_DRAWN_AHEAD], *following] if position == self._position else [])
        return view

    def decide(self, position: int, decision: Decision) -> dict[str, Any]:
        with self._lock:
            self._at(position).decide(decision)
            self._decided.append(position)
            self._undoable.append(position)
            return self._view(position)

    def undo(self) -> dict[str, Any]:
        """Withdraws the last decision, and goes back to its document and its `path`."""
        with self._lock:
            if not self._undoable:
                raise UsageError("There is nothing to undo.")
            path = self._at(position := self._undoable[-1]).undo()
            self._undoable.pop()
            del self._decided[-1 - self._decided[::-1].index(position)]
            return self.show(position) | {"path": path}

    def _at(self, position: int) -> OpenDocument:
        if not (waiting := self._documents.get(position)):
            raise UsageError("This document is no longer open. Load the page again.")
        return waiting.opened()

    def _view(self, position: int) -> dict[str, Any]:
        return {
            "name": self._store.name,
            "position": position,
            "in_doubt": len(self._contents) if self._is_at_end and not self._with_sure else self._in_doubt,
            "with_sure": self._with_sure,
            "can_go_back": position - 1 in self._documents,
            "can_undo": bool(self._undoable),
            "document": self._at(position).view() if position in self._documents else None,
        }

    def _load_more(self) -> Future[None] | None:
        """The load that is under way, which is started if need be. None if all documents are loaded."""
        with self._lock:
            if self._loading.done() and not self._is_at_end:
                self._loading = self._loader.submit(self._load)
            return None if self._is_at_end else self._loading

    def _load(self) -> None:
        with_sure = self._with_sure
        records = self._store.least_sure(BATCH, list(self._contents), with_sure)
        is_last = len(records) < BATCH
        if self._in_doubt is None:
            self._in_doubt = len(records) if is_last else self._store.count_in_doubt()
        with self._lock:
            for record in records:
                self._documents[len(self._contents)] = _Waiting(record, self._store)
                self._contents.append(record.content_sha256)
            self._is_at_end = is_last and with_sure == self._with_sure

    def _draw_ahead(self, own_pages: list[int]) -> None:
        """Draws the coming documents, and these pages of the present one, in place of what was waiting to be drawn."""
        with self._lock:
            for each in self._drawings:
                each.cancel()
            coming = [(self._position + step, None) for step in range(_DRAWN_AHEAD + 1)]
            wanted = [*coming[:2], *((self._position, index) for index in own_pages), *coming[2:]]
            self._drawings = [
                self._drawer.submit(self._documents[at].draw, index) for at, index in wanted if at in self._documents
            ]
