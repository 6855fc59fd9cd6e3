"""The child process in which files are opened, split and drawn."""

from importlib import import_module

from mineru_spark.sandbox.supervisor import Sandbox


def initialize() -> None:
    """Prepares a new child to read PDFs, while its parent is still busy with its own imports."""
    from docvortex.document.pdf import initialize_pdfium_runtime

    # It installs fallback fonts, and must come before PDFium's first use.
    initialize_pdfium_runtime()
    import_module("mineru_spark.formats.pdf.text_layer")


# Each Python worker has one child, which it keeps from task to task.
SANDBOX = Sandbox(f"{__name__}:initialize")
