"""The package's public names. lazy_loader reads this list at run time, and type checkers read it too."""

from .core.errors import EngineError as EngineError
from .core.errors import LedgerError as LedgerError
from .core.errors import MineruSparkError as MineruSparkError
from .core.errors import OutputBusyError as OutputBusyError
from .core.errors import UsageError as UsageError
from .core.options import Options as Options
from .engine.checkpoints import prepare_pipeline as prepare_pipeline
from .spark.api.estimate import estimate as estimate
from .spark.api.export import export as export
from .spark.api.forget import forget as forget
from .spark.api.frames import assemble_documents as assemble_documents
from .spark.api.frames import explode_blocks as explode_blocks
from .spark.api.frames import explode_pages as explode_pages
from .spark.api.frames import parse_pages as parse_pages
from .spark.api.maintain import maintain as maintain
from .spark.api.parse import Run as Run
from .spark.api.parse import parse as parse
from .spark.api.preview import preview as preview
from .spark.api.read import read_pdfs as read_pdfs
from .spark.api.session import get_spark as get_spark
from .spark.api.sql import parse_document as parse_document
from .spark.api.sql import register as register
from .spark.api.stream import parse_stream as parse_stream
from .spark.storage.output import open_output as open_output
from .worker.one_file import parse_file as parse_file
