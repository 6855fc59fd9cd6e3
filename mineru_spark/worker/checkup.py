"""The checks that `doctor` runs on each machine: its memory, OCR, servers, back end, devices and model."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import huggingface_hub
import psutil

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.core.options import Options, digest
from mineru_spark.engine.checkpoints import checkpoint_faults, prepare_pipeline
from mineru_spark.engine.client.remote_endpoint import served_model
from mineru_spark.engine.devices import accelerator_addresses, task_devices
from mineru_spark.engine.host.resident import executor_and_owner, private_root
from mineru_spark.engine.hubs import uses_modelscope
from mineru_spark.engine.spec import environment_for
from mineru_spark.engine.vendors import VENDORS
from mineru_spark.worker import trial
from mineru_spark.worker.pages.ocr_steps import check_installed

LEAST_MEMORY_GB = 4
TRIAL = "test page"


@dataclass
class Finding:
    """One line of the report: what was checked, and what was found."""

    subject: str
    found: str
    # What to do, if this would stop or badly slow a run.
    remedy: str | None = None


def installed(package: str) -> str | None:
    """Returns a package's version, or None if it is not installed."""
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def machine() -> Iterator[Finding]:
    """Yields the findings on this machine's Python, memory and cores."""
    python = ".".join(map(str, sys.version_info[:3]))
    yield Finding("mineru-spark", f"{installed('mineru-spark') or 'from source'}, on Python {python}")
    memory_gb = psutil.virtual_memory().total / 2**30
    remedy = f"Use machines with {LEAST_MEMORY_GB} GB or more." if memory_gb < LEAST_MEMORY_GB else None
    yield Finding("memory", f"{memory_gb:.0f} GB, {os.cpu_count()} cores", remedy)


def executor_report(options: Options, resources: Mapping[str, Sequence[str]], trial_id: str | None = None) -> str:
    """Returns the executor's name and findings as JSON. With a `trial_id`, one task a device reads test pages."""
    addresses = accelerator_addresses(resources, options.gpu_resource)
    findings = [*machine(), *_ocr(options), *_engine(options, addresses)]
    if (
        trial_id
        and options.uses_model
        and not any(each.remedy for each in findings)
        and _claim_trial(trial_id, addresses)
    ):
        findings.append(_trial(options, addresses))
    return json.dumps([f"{socket.gethostname()}, process {executor_and_owner()[0].pid}", list(map(astuple, findings))])


def _claim_trial(trial_id: str, addresses: Sequence[str]) -> bool:
    """Whether this task is the first of the trial on its executor and devices. It leaves a file to say so."""
    with suppress(FileExistsError):
        (private_root() / f"trial-{digest(trial_id, executor_and_owner()[0].pid, addresses)}").touch(exist_ok=False)
        return True
    return False


def _trial(options: Options, addresses: Sequence[str]) -> Finding:
    """Has the model read test pages, and reports its speed or its fault."""
    try:
        start_seconds, pace = trial.read_pages(options, addresses)
    except MineruSparkError as error:
        return Finding(
            TRIAL, str(error), "Mend what this says. If the words are wrong, check pipeline, model and --dtype."
        )
    where = f" on device {', '.join(addresses)}" if addresses else ""
    return Finding(TRIAL, f"read right{where}: the first after {start_seconds:.0f} s, then {pace:.2g} pages a second")


def _ocr(options: Options) -> Iterator[Finding]:
    """Checks that OCR is installed, if the options use it."""
    if options.uses_ocr or options.ocr_check:
        try:
            check_installed(options)
        except MineruSparkError as error:
            yield Finding("OCR", options.ocr_engine, str(error))
        else:
            yield Finding("OCR", options.ocr_engine)


def _engine(options: Options, addresses: Sequence[str]) -> Iterator[Finding]:
    """Checks the servers, or the back end and checkpoint, that the options use."""
    if not options.uses_model:
        yield Finding("back end", "none is needed")
        return
    for url in options.server_url:
        try:
            yield Finding("server", f"{url} serves {served_model(url, options)}")
        except MineruSparkError as error:
            yield Finding("server", str(error), "Check server_url, api_key and served_model_name.")
    if options.package or not options.server_url:
        yield from _backend_and_device(options, addresses)
        yield _model(options)


def _backend_and_device(options: Options, addresses: Sequence[str]) -> Iterator[Finding]:
    """Asks the engine's Python, in a process of its own, which back end and device it can use."""
    python, backend = (
        options.engine_python or sys.executable,
        options.package.backend if options.package else options.backend,
    )
    command = [python, "-m", "mineru_spark.engine.backends", backend, options.checkpoint]
    try:
        with tempfile.TemporaryDirectory() as scratch:
            probe = subprocess.run(command, env=environment_for(python, Path(scratch)), capture_output=True, text=True)
    except OSError as error:
        yield Finding("back end", str(error), "Point engine_python at a Python that this machine has.")
        return
    if probe.returncode:
        yield Finding("back end", "none can run", "\n".join(probe.stderr.strip().splitlines()[-1:]) or "Reinstall it.")
        return
    name, device = json.loads(probe.stdout.splitlines()[-1])
    yield Finding("back end", name)
    given = ", ".join(filter(None, task_devices(addresses)))
    is_unusable = (given and device == "cpu") or device in [f"{kind} with 0 GB" for kind in VENDORS]
    remedy = f"Install the device's driver, and a build of {name} for it." if is_unusable else None
    yield Finding("devices", f"{device}; given {given}" if given else device, remedy)


def _model(options: Options) -> Finding:
    """Checks that the model's files are on this machine, or can be fetched."""
    name, remedy = options.checkpoint, "Run mineru-spark prepare on a shared folder, and give that as model."
    if options.package:
        if not name:
            return Finding("model", f"{options.package.title} fetches its own at first use")
        try:
            given = options.model_dump(include={"backend", "server_url", "engine_python"})
            prepare_pipeline(options.pipeline, name, download=False, **given)
        except MineruSparkError as error:
            return Finding("model", str(error), remedy)
        return Finding("model", f"{name} is here")
    if os.path.isabs(name):
        faults = checkpoint_faults(Path(name)) if os.path.isdir(name) else ["there is no such folder"]
        return (
            Finding("model", f"{name}: {'; '.join(faults)}", remedy) if faults else Finding("model", f"{name} is here")
        )
    if uses_modelscope():
        return Finding("model", f"{name} will be fetched from ModelScope at first use")
    try:
        cached = huggingface_hub.snapshot_download(name, revision=options.revision, local_files_only=True)
        if not checkpoint_faults(Path(cached)):
            return Finding("model", f"{name} is here")
    except (OSError, ValueError):
        pass
    try:
        huggingface_hub.model_info(name, revision=options.revision, timeout=10)
    except Exception as error:
        return Finding("model", f"{name} is not here and cannot be fetched ({type(error).__name__})", remedy)
    return Finding("model", f"{name} will be downloaded at first use")
