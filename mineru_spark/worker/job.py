"""What the driver settles once and every task of a job shares."""

import math
import uuid
from dataclasses import dataclass, field
from typing import Self

from mineru_spark.core.options import Options
from mineru_spark.engine.revision import resolve_revision


@dataclass(frozen=True)
class Job:
    """A run's options and model revision, as its tasks get them."""

    options: Options
    revision: str | None = None
    # Tasks on the driver's machine add a byte to this file for each page they finish.
    progress_file: str | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    # After so long a task begins no more pages, so that what it has is committed.
    seconds_to_start_pages: float = math.inf

    @classmethod
    def of(cls, options: Options) -> Self:
        """Returns a job for these options, with the model's revision looked up."""
        return cls(options, resolve_revision(options))
