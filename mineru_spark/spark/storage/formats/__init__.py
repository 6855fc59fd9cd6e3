"""The table formats: Parquet, Delta and Iceberg."""
