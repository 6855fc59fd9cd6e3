"""Prints HTML to PDF with Chromium or LibreOffice, whichever PATH has."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

_PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "libreoffice": ("soffice", "libreoffice")}
PRODUCERS = tuple(_PROGRAMS)
# Ten times what is usual: these only end a producer that hangs.
_SECONDS_TO_START, _SECONDS_A_FILE = 60, 5
_CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pdf-header-footer",
)


def missing_producers() -> list[str]:
    return [producer for producer in PRODUCERS if not _program(producer)]


def print_html(html: str, producer: str, *, tagged: bool = False) -> bytes:
    return print_all([html], producer, tagged=tagged)[0]


def print_all(pages: list[str], producer: str, *, tagged: bool = False) -> list[bytes]:
    if not (program := _program(producer)):
        raise FileNotFoundError(f"PATH has none of {', '.join(_PROGRAMS[producer])}.")
    if not pages:
        return []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        sources = [Path(scratch, f"{index}.html") for index in range(len(pages))]
        for source, html in zip(sources, pages, strict=True):
            # With a byte order mark, HTML that names no encoding is still read as UTF-8.
            source.write_text(html, encoding="utf-8-sig")
        printer = _print_with_chromium if producer == "chromium" else _print_with_libreoffice
        printer(program, sources, Path(scratch, "profile"), tagged)
        return [source.with_suffix(".pdf").read_bytes() for source in sources]


def _program(producer: str) -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS[producer])), None)


def _print_with_chromium(program: str, sources: list[Path], profile: Path, tagged: bool) -> None:
    flags = [*_CHROMIUM_FLAGS, f"--user-data-dir={profile}"]
    flags.append("--generate-pdf-document-outline" if tagged else "--disable-pdf-tagging")
    if os.geteuid() == 0:  # Chromium's sandbox does not start for root
        flags.append("--no-sandbox")
    for source in sources:
        _run([program, *flags, f"--print-to-pdf={source.with_suffix('.pdf')}", source.as_uri()], files=1)


def _print_with_libreoffice(program: str, sources: list[Path], profile: Path, tagged: bool) -> None:
    """All in one call, since it is slow to start."""
    switch = {"type": "boolean", "value": str(tagged).lower()}
    target = f"pdf:writer_pdf_Export:{json.dumps({'UseTaggedPDF': switch, 'ExportBookmarks': switch})}"
    # Without the filter it opens HTML as a web page, which has no page styles.
    flags = ["--headless", f"-env:UserInstallation={profile.as_uri()}", "--infilter=HTML (StarWriter)"]
    _run([program, *flags, "--convert-to", target, "--outdir", str(profile.parent), *map(str, sources)], len(sources))


def _run(command: list[str], files: int) -> None:
    """In a process group of its own: the command only launches the real program, which must not outlive it."""
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            _, errors = process.communicate(timeout=_SECONDS_TO_START + _SECONDS_A_FILE * files)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            os.killpg(process.pid, signal.SIGKILL)
            raise
    if process.returncode:
        raise RuntimeError(f"{command[0]} ended with status {process.returncode}: {errors[-500:]}")
