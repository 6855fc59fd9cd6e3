"""The registry: all that differs between models. A new model is a file in models/ and an entry here.

It is plain data, and lies here because the options are checked against it.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ParserPackage:
    """A whole parser, such as MinerU 4, that runs in the engine instead of a back end.

    It brings its own models, and takes several pages at once as a PDF.
    """

    title: str
    # Its file in engine/backends, and the package's own name for the quality level.
    backend: str
    tier: str
    # The back ends on which it cannot run its VLM.
    refused_backends: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pipeline:
    """What a value of the option `pipeline` stands for: a model, how to speak to it, and what it can do."""

    # The file in models/ that speaks to the model; None where there is no model.
    protocol: str | None
    checkpoint: str | None = None
    # The checkpoint for llama.cpp.
    gguf: str | None = None
    vllm_flags: tuple[str, ...] = ()
    # A word by which to pick it among the models of a server.
    served_name_hint: str = ""
    # Whether it finds out that a page lies on its side. If not, we set the page upright first.
    turns_pages_itself: bool = False
    # Whether it also describes figures, and marks formulas inside tables.
    describes_figures: bool = False
    # Whether it reads the labels in a picture of a chart. granite-docling, asked to, gives nothing or invents them.
    reads_labels: bool = False
    # Whether its blocks have boxes. If not, its reading is checked against the page as a whole.
    gives_boxes: bool = True
    # Whether it is known to need only part of a card, so that another engine fits beside it.
    is_small: bool = False
    # The data type for a GPU without bfloat16.
    dtype_on_old_cards: str = "float16"
    # The prompt that the option `prompt` replaces, where the protocol takes any.
    prompt: str | None = None
    package: ParserPackage | None = None


# The flags with which vLLM honours a request's `no_repeat_ngram_size`.
_NGRAM_BAN = ("--logits-processors", "mineru_vl_utils:MinerULogitsProcessor")
_MINERU = Pipeline("mineru", vllm_flags=_NGRAM_BAN, served_name_hint="mineru", turns_pages_itself=True, is_small=True)
_MINERU_PRO = replace(_MINERU, describes_figures=True, reads_labels=True)


def _mineru4(effort: str) -> Pipeline:
    package = ParserPackage("MinerU 4", "mineru4", effort, refused_backends=("transformers",))
    return Pipeline("mineru4", served_name_hint="mineru", turns_pages_itself=True, package=package)


TEXT_PIPELINE, OCR_PIPELINE = "v4-flash", "ocr"
PIPELINES = {
    "v2.5-pro-2605": replace(
        _MINERU_PRO, checkpoint="opendatalab/MinerU2.5-Pro-2605-1.2B", gguf="jinzhenj/MinerU2.5-Pro-2605-1.2B-GGUF"
    ),
    "v2.5-pro-2604": replace(_MINERU_PRO, checkpoint="opendatalab/MinerU2.5-Pro-2604-1.2B"),
    "v2.5": replace(_MINERU, checkpoint="opendatalab/MinerU2.5-2509-1.2B"),
    "granite-docling": Pipeline(
        "doctags",
        checkpoint="ibm-granite/granite-docling-258M",
        gguf="ibm-granite/granite-docling-258M-GGUF",
        vllm_flags=_NGRAM_BAN,
        served_name_hint="docling",
        is_small=True,
        dtype_on_old_cards="float32",  # it overflows float16, and answers "!!!!"
    ),
    "markdown": Pipeline(
        "markdown",
        reads_labels=True,
        gives_boxes=False,
        prompt="Transcribe the text of this page as Markdown.",
    ),
    OCR_PIPELINE: Pipeline(None),
    TEXT_PIPELINE: Pipeline(None),
    "v4-basic": _mineru4("medium"),
    "v4-standard": _mineru4("high"),
    "v4-advanced": _mineru4("xhigh"),
}
# Flash-MinerU has two names for this tier, which differ only in how it is scheduled.
PIPELINE_ALIASES = {"v4-advanced-local": "v4-advanced", "v4-advanced-shared": "v4-advanced"}
