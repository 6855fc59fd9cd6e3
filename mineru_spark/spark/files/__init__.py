"""Plain files beside the tables: listing, crops, the lock and renames. Spark has no public call for these."""
