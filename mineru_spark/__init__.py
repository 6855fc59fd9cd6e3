"""PDFs in a lakehouse to Markdown and block tables, with Spark and a resident document VLM."""

import lazy_loader

from mineru_spark.core.environment.folders import move_hub_cache_if_needed
from mineru_spark.core.environment.logs import log_as_the_environment_asks
from mineru_spark.core.environment.usage_reports import turn_off_usage_reports

# Libraries read their variables as they load, so these come before any is imported.
turn_off_usage_reports()
move_hub_cache_if_needed()
log_as_the_environment_asks()

# The names in __init__.pyi are imported on first use, since an engine's environment has this package but not Spark.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
