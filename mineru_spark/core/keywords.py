"""The options as keyword arguments, so that editors complete and check them. `Options` says what each means."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict


class Keywords(TypedDict, total=False):
    """The options that `parse` and the other calls take."""

    pipeline: str | None
    model: str | os.PathLike[str] | None
    revision: str | None
    mode: Literal["auto", "vlm", "text"] | None
    min_confidence: float | None
    dpi: int | None
    max_tokens: int | None
    prompt: str | None
    page_range: str | int | None
    ocr_engine: Literal["rapidocr", "tesseract"] | None
    ocr_languages: str | Sequence[str] | None
    ocr_check: bool | None
    keep_ocr: bool | None
    backend: str | None
    server_url: str | Sequence[str] | None
    served_model_name: str | None
    api_key: str | None
    engine_python: str | os.PathLike[str] | None
    engine_args: str | Sequence[str] | Mapping[str, object] | None
    max_in_flight: int | None
    request_timeout: float | None
    engine_start_timeout: float | None
    engine_stall_timeout: float | None
    engine_idle_timeout: float | None
    gpus_per_task: float | None
    gpu_resource: str | None
    gpu_discovery_script: str | None
    gpu_vendor: str | None
    id_column: str | None
    content_column: str | None
    password: str | None
    password_column: str | None
    max_file_mb: int | None
    max_document_pages: int | None
    max_image_megapixels: int | None
    page_timeout: int | None
    page_memory_mb: int | None
    format: Literal["parquet", "delta", "iceberg"] | None
    images: bool | None
    chunk_size: int | None
    chunk_overlap: int | None
    chunk_tokenizer: str | os.PathLike[str] | None
    files_path: str | None
    max_pages: int | None
    commit_pages: int | None
    retry_failed: bool | None
    refresh: Literal["text", "all"] | None
    delete_missing: bool | None
    max_removed: int | None
    progress: bool | None


class PrepareKeywords(TypedDict, total=False):
    """The options that say which model to download, and for which back end."""

    revision: str | None
    backend: str | None
    server_url: str | Sequence[str] | None
    engine_python: str | os.PathLike[str] | None


class ModelKeywords(TypedDict, total=False):
    """The options that name the language model of `extract`, and say how to reach or run it."""

    model: str | os.PathLike[str] | None
    revision: str | None
    max_tokens: int | None
    backend: str | None
    server_url: str | Sequence[str] | None
    served_model_name: str | None
    api_key: str | None
    engine_python: str | os.PathLike[str] | None
    engine_args: str | Sequence[str] | Mapping[str, object] | None
    max_in_flight: int | None
    request_timeout: float | None
    engine_start_timeout: float | None
    engine_stall_timeout: float | None
    engine_idle_timeout: float | None
    gpu_resource: str | None
