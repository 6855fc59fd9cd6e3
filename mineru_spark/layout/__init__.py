"""From words and rules to blocks: the readers, the filling and the check. Nothing here touches PDFium."""
