"""The store: SQLite in WAL mode, through SQLAlchemy Core."""
