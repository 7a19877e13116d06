"""Data files as people save them: CSV, TSV and Parquet."""
