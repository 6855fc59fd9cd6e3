"""From a document's stored blocks to one record of a schema, with a citation for every value."""
