"""Builds a document from its pages' blocks: Markdown, chunks, cells, fields and exports."""
