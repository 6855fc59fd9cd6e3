"""Keeps a run that has lost an output from changing it, wherever that run was paused.

Every change has three steps: the run writes it into a staging folder of its own, checks that the token in that folder
is still there, and then moves or reads it from there. The next run revokes the token and empties the folder. So a
paused run either fails its check, or finds the files that it was about to commit gone.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from mineru_spark.core.errors import OutputBusyError
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.files.paths import renames_atomically

STAGING = "_staging"
# The files that say that a change is written down whole, and must be finished if its run cannot.
SWAP_PLAN, COMMIT_READY = "swap.json", "ready"
# The next run renames a token to `revoked`, finishes the changes in that folder, and deletes it. If the paused run
# stages anything after that, its folder has neither file, so nobody carries that out.
_TOKEN, _REVOKED = "token", "revoked"


@dataclass
class Fence:
    """One run's right to change the output at `root`. It holds from `take_over` until another run's."""

    files: Files
    root: str
    folder: str = ""
    _earlier_folders: list[str] = field(default_factory=list)
    _stop_reason: str | None = None

    def take_over(self, confirm_lease: Callable[[], None]) -> None:
        """Make this run's token, and revoke those of earlier runs."""
        staging = f"{self.root}/{STAGING}"
        self.folder, self._stop_reason = f"{staging}/{uuid.uuid4().hex}", None
        self.files.write(f"{self.folder}/{_TOKEN}", b"")
        names = {path.removeprefix(f"{staging}/").partition("/")[0] for path, _, _ in self.files.walk(staging)}
        self._earlier_folders = sorted({f"{staging}/{name}" for name in names} - {self.folder})
        # Had this run been paused before the listing, the listing could hold a later run.
        confirm_lease()
        if self._earlier_folders:
            renames = [(f"{each}/{_TOKEN}", f"{each}/{_REVOKED}") for each in self._earlier_folders]
            self.files.swap(renames, outdated=[])

    def check(self) -> None:
        """Raises OutputBusyError if this run may no longer write."""
        if self._stop_reason:
            raise OutputBusyError(self._stop_reason)
        if not (self.folder and self.files.exists(f"{self.folder}/{_TOKEN}")):
            raise OutputBusyError(f"This run stalled and lost {self.root} to another. Run again when that has ended.")

    def stop(self, reason: str) -> None:
        """Make every later check fail with this message."""
        self._stop_reason = reason

    def new_folder(self) -> str:
        """A fresh path for a file or a folder, inside this run's staging folder."""
        return f"{self.folder}/{uuid.uuid4().hex}"

    def through(self, files: Files) -> "Fence":
        """The same fence for a process that reaches the output through other `files`, such as a task."""
        return replace(self, files=files)

    def write(self, path: str, data: bytes) -> None:
        """Write one small file of the output."""
        if not renames_atomically(path) and self.files.exists(path):  # a rename would delete it first
            self.check()
            return self.files.write(path, data)
        staged = self.new_folder()
        self.files.write(staged, data)
        self.check()
        self.files.move(staged, path)

    def left_by_earlier_runs(self) -> list[str]:
        """The files of the earlier runs that ended without tidying up, or that still run."""
        left = []
        for folder in self._earlier_folders:
            paths = [path for path, _, _ in self.files.walk(folder)]
            if f"{folder}/{_REVOKED}" in paths:
                left += paths
        self.check()
        return left

    def clear_earlier_runs(self) -> None:
        """Delete all that earlier runs staged. Their changes must be finished, or copied into this run's folder."""
        while self._earlier_folders:
            folder = self._earlier_folders.pop()
            self.files.delete(f"{folder}/{_REVOKED}")
            self.files.delete(folder)

    def release(self) -> None:
        """Delete this run's staging folder, unless it holds a change that another run must finish."""
        if not self.folder:
            return
        names = {path.rpartition("/")[2] for path, _, _ in self.files.walk(self.folder)}
        if not (names & {SWAP_PLAN, COMMIT_READY} and names & {_TOKEN, _REVOKED}):
            self.files.delete(self.folder)
        self.folder = ""
