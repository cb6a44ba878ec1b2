"""The project's SQLite store: plain functions over one connection, a file for each group of tables."""
