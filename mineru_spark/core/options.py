"""One typed, frozen set of options for Python keywords, SQL map keys and command flags."""

import difflib
import hashlib
import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator, model_validator

from mineru_spark.core.errors import UsageError
from mineru_spark.core.page_range import parse_page_range
from mineru_spark.core.pipelines import (
    OCR_PIPELINE,
    PIPELINE_ALIASES,
    PIPELINES,
    TEXT_PIPELINE,
    ParserPackage,
    Pipeline,
)

Backend = Literal["auto", "vllm", "transformers", "http", "llama-cpp", "mlx", "lmdeploy"]
# Begins every fingerprint of the pipeline "ocr", so that `keep_ocr` finds its pages whatever its settings were.
OCR_FINGERPRINT = "ocr-"
# Below this, a block is more likely wrong than right.
MIN_CONFIDENCE = 0.5
_VARIABLES = {"api_key": ("MINERU_VL_API_KEY", "DOC_PARSER_API_KEY"), "password": ("MINERU_SPARK_PASSWORD",)}
_SERVER_VARIABLES = {"served_model_name": ("MINERU_VL_MODEL_NAME", "DOC_PARSER_MODEL")}
# Ignoring one of these would mislead. `retry_failed` would not: with nothing stored, every page is tried anyway.
_NEED_AN_OUTPUT = {
    "images": "to save them in",
    "max_pages": "to stop in and go on from",
    "keep_ocr": "to keep pages from",
    "refresh": "whose pages it reads again",
    "delete_missing": "to remove documents from",
    "max_removed": "to remove documents from",
}


class Options(BaseModel):
    """Every option, with its default and its meaning. `Options.of` checks values and adds the environment's."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    pipeline: str = Field("v2.5-pro-2605", description=f"One of {', '.join(PIPELINES)}.")
    model: str | None = Field(None, description="A folder or hub name in place of the pipeline's checkpoint.")
    revision: str | None = Field(None, description="The model's hub revision. A new value parses pages again.")
    mode: Literal["auto", "vlm", "text"] = Field("auto", description="Which pages and regions go to the model.")
    min_confidence: float = Field(MIN_CONFIDENCE, ge=0, le=1, description="A block that is less sure is in doubt.")
    dpi: int = Field(200, ge=36, le=600, description="Resolution of the page images that the model sees.")
    max_tokens: int | None = Field(None, ge=1, description="Longest answer to one request.")
    prompt: str | None = Field(None, description="For pipeline 'markdown': what the model is asked. It may be empty.")
    page_range: str | None = Field(None, description="Pages to parse, from 1: '1-3, 7' or '5-'.")
    ocr_engine: Literal["rapidocr", "tesseract"] = Field("rapidocr", description="What does OCR.")
    ocr_languages: str | None = Field(None, description="For Tesseract: its languages, such as 'eng+deu'.")
    ocr_check: bool = Field(False, description="On scans, hold the model's reading against that of OCR.")
    keep_ocr: bool = Field(False, description="Keep the pages that pipeline 'ocr' stored without an error.")

    backend: Backend = Field("auto", description="What runs the model.")
    server_url: tuple[str, ...] = Field((), description="OpenAI-compatible servers, separated by commas.")
    served_model_name: str | None = Field(None, description="The model's name on the server, if it has several.")
    api_key: SecretStr | None = Field(None, description="The server's key. Best given as MINERU_VL_API_KEY.")
    engine_python: str | None = Field(None, description="The Python of the environment that holds the back end.")
    engine_args: tuple[str, ...] = Field((), description="More flags for the back end, such as '--dtype half'.")
    max_in_flight: int = Field(32, ge=1, description="Pages that one task has under way at a time.")
    request_timeout: float = Field(900, gt=0, description="Seconds to wait for a server's answer.")
    engine_start_timeout: float = Field(1800, gt=0, description="Seconds for an engine or a server to load its model.")
    engine_stall_timeout: float = Field(900, gt=0, description="Seconds without a token before an engine restarts.")
    engine_idle_timeout: float = Field(900, gt=0, description="Seconds without a task before an engine ends.")

    gpus_per_task: float | None = Field(
        None, gt=0, description="Ask for GPUs for the model's stage alone, such as 0.25."
    )
    gpu_resource: str = Field("gpu", description="The name of the accelerators among Spark's resources.")
    gpu_discovery_script: str = Field("", description="For gpus_per_task under dynamic allocation: Spark's script.")
    gpu_vendor: str = Field("", description="For gpus_per_task on Kubernetes: the vendor's domain.")

    id_column: str | None = Field(None, description="The column that identifies a document. Default: path.")
    content_column: str = Field("content", description="The binary column that holds the files.")
    password: SecretStr | None = Field(None, description="Opens encrypted files. Best given as MINERU_SPARK_PASSWORD.")
    password_column: str | None = Field(None, description="A column with each file's password. It is never stored.")
    max_file_mb: int = Field(1024, ge=1, le=2047, description="A larger file is too_large. Default: by the heap.")
    max_document_pages: int = Field(50_000, ge=1, description="A longer document is refused as too_large.")
    max_image_megapixels: int = Field(1000, ge=1, description="A page with a larger image is refused as too_large.")
    page_timeout: int = Field(120, ge=1, description="Seconds that PDFium may spend on one page.")
    page_memory_mb: int = Field(4096, ge=256, description="Memory that the PDFium process may use.")

    format: Literal["parquet", "delta", "iceberg"] = Field("parquet", description="The format of the tables.")
    images: bool = Field(False, description="Save crops of figures and tables. The Markdown links the figures.")
    chunk_size: int = Field(2000, ge=50, description="Most characters in a chunk, or tokens with chunk_tokenizer.")
    chunk_overlap: int = Field(0, ge=0, description="How much of a chunk's end the next one in its section repeats.")
    chunk_tokenizer: str | None = Field(None, description="A hub name or a folder, whose tokens measure chunks.")
    files_path: str | None = Field(None, description="For catalog tables: the folder for images and the lock.")
    max_pages: int | None = Field(None, ge=1, description="Stop after parsing this many new pages.")
    commit_pages: int | None = Field(None, ge=1, description="Pages in one commit. Default: about 45 seconds' worth.")
    retry_failed: bool = Field(False, description="Try again everything that failed, whatever the cause.")
    refresh: Literal["text", "all"] | None = Field(
        None, description="Read again an older reader's pages: 'text' for those that cost no tokens, or 'all'."
    )
    delete_missing: bool = Field(False, description="Remove the documents that are gone from this run's input.")
    max_removed: int | None = Field(
        None, ge=0, description="The most that delete_missing may remove. Default: half of the documents, or 3."
    )
    progress: bool = Field(True, description="Show the page count and rate while the job runs.")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Checks options as a user gave them, where None means the default. Raises UsageError for a bad one."""
        for key in given:
            if key not in cls.model_fields:
                nearest = difflib.get_close_matches(key.lower(), cls.model_fields, n=1, cutoff=0)[0]
                raise UsageError(f"Unknown option {key!r}. Did you mean {nearest!r}?")
        values = {key: value for key, value in given.items() if value is not None}
        if cls._plain_backend(values.get("backend", "auto")) in ("auto", "http") and os.environ.get("MINERU_VL_SERVER"):
            values.setdefault("server_url", os.environ["MINERU_VL_SERVER"])
        for key, names in (_VARIABLES | (_SERVER_VARIABLES if values.get("server_url") else {})).items():
            values.setdefault(key, next(filter(None, map(os.environ.get, names)), None))
        try:
            return cls(**values)
        except ValidationError as error:
            # Pydantic's own text repeats the input, which may be a secret.
            first = error.errors()[0]
            subject = f"Option {first['loc'][0]!r}" if first["loc"] else "Options"
            raise UsageError(f"{subject}: {first['msg'].removeprefix('Value error, ')}") from None

    @field_validator("pipeline")
    @classmethod
    def _known_pipeline(cls, name: str) -> str:
        if (name := PIPELINE_ALIASES.get(name, name)) not in PIPELINES:
            raise ValueError(f"{name!r} is not one of {', '.join(PIPELINES)}")
        return name

    @field_validator("backend", mode="before")
    @classmethod
    def _plain_backend(cls, name: object) -> str:
        """Accepts MinerU's names for back ends too, such as "vlm-vllm-async-engine" and "http-client"."""
        return re.sub(r"^vlm-|(-async)?-engine$|-client$", "", str(name))

    @field_validator("page_range", mode="before")
    @classmethod
    def _valid_range(cls, text: object) -> str:
        parse_page_range(str(text))
        return str(text)

    @field_validator("ocr_languages", mode="before")
    @classmethod
    def _joined_languages(cls, given: Any) -> str | None:
        """Takes a list or a text of languages, and writes them as Tesseract does: "eng+deu"."""
        if given is None:
            return None
        names = re.findall(r"[^\s,+]+", given if isinstance(given, str) else " ".join(given))
        if not names or not all(re.fullmatch(r"\w[\w/]*", name) for name in names):
            raise ValueError("it takes Tesseract's names, as in 'eng+deu'")
        return "+".join(names)

    @field_validator("model", "engine_python", "chunk_tokenizer", mode="before")
    @classmethod
    def _absolute_if_local(cls, name: Any) -> str:
        # Executors and engines have other working directories.
        path = os.path.expanduser(str(name))
        return os.path.abspath(path) if os.path.exists(path) else path

    @field_validator("server_url", mode="before")
    @classmethod
    def _split_urls(cls, given: Any) -> Any:
        return given.replace(",", " ").split() if isinstance(given, str) else given

    @field_validator("server_url")
    @classmethod
    def _valid_urls(cls, urls: tuple[str, ...]) -> tuple[str, ...]:
        """Refuses a URL that is not HTTP or may hold a secret, and takes the API's own path off the others."""
        for url in map(urlsplit, urls):
            if url.scheme not in ("http", "https") or not url.hostname:
                raise ValueError("a server's URL starts with http:// or https:// and names a host")
            if url.username or url.password or url.query:
                raise ValueError("a URL is logged, so it takes no credentials or query; use api_key")
        return tuple(url.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1") for url in urls)

    @field_validator("engine_args", mode="before")
    @classmethod
    def _as_flags(cls, given: Any) -> Any:
        """Takes a command line, a list or a mapping, and gives a list of flags."""
        if isinstance(given, str):
            return shlex.split(given)
        if not isinstance(given, Mapping):
            return given
        flags = []
        for key, value in given.items():
            name = str(key).lstrip("-").replace("_", "-")
            if isinstance(value, bool):
                flags.append(f"--{name}" if value else f"--no-{name}")
            else:
                flags += [f"--{name}", value if isinstance(value, str) else json.dumps(value)]
        return flags

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        """Refuses options that are valid each by itself, but not together."""
        self._check_backend()
        self._check_reading()
        self._check_model()
        return self

    def _check_backend(self) -> None:
        if self.backend == "http" and not self.server_url:
            raise ValueError("backend 'http' needs server_url")
        if self.server_url and self.backend not in ("auto", "http"):
            raise ValueError(f"server_url implies backend 'http', not {self.backend!r}")

    def _check_reading(self) -> None:
        """Checks the options that say how pages are read and chunked."""
        if self.mode == "vlm" and not (self.uses_model or self.uses_ocr):
            raise ValueError(f"pipeline {self.pipeline!r} has no model, so mode cannot be 'vlm'")
        if self.chunk_overlap > self.chunk_size / 2:
            raise ValueError("chunk_overlap may be at most half of chunk_size")
        if self.ocr_languages and self.ocr_engine != "tesseract":
            raise ValueError(
                "ocr_languages needs ocr_engine 'tesseract', as RapidOCR has one model for all that it reads"
            )
        if self.ocr_check and (self.package or self.uses_ocr):
            raise ValueError(f"ocr_check checks a VLM, and cannot check pipeline {self.pipeline!r}")
        if self.prompt is not None and PIPELINES[self.pipeline].prompt is None:
            raise ValueError(f"pipeline {self.pipeline!r} has prompts of its own, so it takes no prompt")

    def _check_model(self) -> None:
        if self.uses_model and not (self.checkpoint or self.registered.checkpoint or self.package or self.server_url):
            raise ValueError(f"pipeline {self.pipeline!r} needs model or server_url")
        if self.backend == "llama-cpp" and self.uses_model and not (self.checkpoint or self.package):
            raise ValueError(f"no GGUF of {self.pipeline!r} is known, so backend 'llama-cpp' needs model")
        if self.package and self.backend in self.package.refused_backends:
            raise ValueError(f"{self.package.title} has no backend {self.backend!r}")
        if self.package and len(self.server_url) > 1:
            raise ValueError(f"{self.package.title} takes one server_url at most")

    def as_given(self) -> dict[str, Any]:
        """The options that were set, those from the environment included, for a process with another environment."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    @property
    def pipeline_run(self) -> str:
        """The pipeline that really runs: mode "text" has no model, whichever is named."""
        return TEXT_PIPELINE if self.mode == "text" else self.pipeline

    @property
    def registered(self) -> Pipeline:
        """The registry's entry for the pipeline that runs."""
        return PIPELINES[self.pipeline_run]

    @property
    def uses_model(self) -> bool:
        return self.registered.protocol is not None

    @property
    def uses_ocr(self) -> bool:
        return self.pipeline_run == OCR_PIPELINE

    @property
    def package(self) -> ParserPackage | None:
        """The parser package that runs, such as MinerU 4, or None if the pipeline is not one."""
        return self.registered.package

    @property
    def checkpoint(self) -> str:
        """The folder or hub name of the model's weights. It is empty if none is given or registered."""
        pipeline = PIPELINES[self.pipeline]
        return self.model or (pipeline.gguf if self.backend == "llama-cpp" else pipeline.checkpoint) or ""

    def fingerprint(self) -> str:
        """A hash of every option that changes a page's result. Stored pages with the same one are reused."""
        ocr = (self.ocr_engine, self.ocr_languages)
        doubt = [] if self.min_confidence == MIN_CONFIDENCE else [self.min_confidence]
        if self.uses_ocr:
            return OCR_FINGERPRINT + digest(self.mode, *ocr, *doubt)
        if not self.uses_model:
            return digest("text", *doubt)
        model = (folder_revision(self.checkpoint) or self.checkpoint, self.revision, self.served_model_name)
        settings = self.engine_args if self.package else (self.dpi, self.max_tokens)
        where_set = [*([] if self.prompt is None else [self.prompt]), *(ocr if self.ocr_check else ())]
        return digest(self.pipeline, model, self.mode, *settings, *where_set, *doubt)


def options_without_output(given: Mapping[str, Any]) -> Options:
    """Checks the options of a lazy step, a SQL function or `parse_file`, none of which has an output.

    Raises UsageError if an option needs one.
    """
    options = Options.of(given)
    for name, purpose in _NEED_AN_OUTPUT.items():
        if getattr(options, name) != Options.model_fields[name].default:
            raise UsageError(f"{name} needs an output {purpose}. Leave it out, or use parse.")
    return options


def digest(*parts: object) -> str:
    """A hash of 16 hexadecimal digits. It is stored, so it must stay the same between releases."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def folder_revision(checkpoint: str) -> str | None:
    """A hash of samples of a local checkpoint's files, whatever its path. None if it is not a folder."""
    if not os.path.isdir(checkpoint):
        return None
    sampled = hashlib.sha256()
    # MinerU 4 has a folder of folders.
    for file in sorted([*Path(checkpoint).iterdir(), *Path(checkpoint).glob("MinerU*/**/*")]):
        if file.suffix in (".json", ".safetensors", ".bin", ".gguf", ".jinja", ".onnx", ".pth"):
            size = file.stat().st_size
            with file.open("rb") as opened:
                for sixteenth in range(16):
                    opened.seek(size * sixteenth // 16)
                    sampled.update(opened.read(65536))
    return f"folder-{sampled.hexdigest()[:16]}"
