"""Which revision of a model a job runs. The driver decides once, so that all executors agree."""

import contextlib
import re
from pathlib import Path

from mineru_spark.core.options import Options, folder_revision
from mineru_spark.engine.hubs import uses_modelscope


def resolve_revision(options: Options) -> str | None:
    """The model's revision, found without downloading it.

    None if it cannot be known, as for a server's model or when the hub is out of reach.
    """
    if not options.uses_model:
        return None
    if options.server_url:
        return options.revision
    if local := folder_revision(options.checkpoint):
        return local
    # A parser package fetches its own models, and ModelScope has other commits.
    if not options.checkpoint or uses_modelscope():
        return options.revision
    if re.fullmatch(r"[0-9a-f]{40}", options.revision or ""):
        return options.revision
    import huggingface_hub

    # If the model is needed after all, its engine reports why it cannot be had.
    with contextlib.suppress(Exception):
        cached = huggingface_hub.try_to_load_from_cache(options.checkpoint, "config.json", revision=options.revision)
        if isinstance(cached, str):
            return Path(cached).parent.name
        return huggingface_hub.model_info(options.checkpoint, revision=options.revision, timeout=5).sha
    return options.revision
