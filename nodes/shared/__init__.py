"""What several nodes use: ports, columns, tables, settings and running."""
