"""Other renderings of a document: MinerU's files, and the preview."""
