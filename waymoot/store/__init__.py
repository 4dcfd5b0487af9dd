"""The store: SQLite or PostgreSQL, through SQLAlchemy Core.

- Connections: `database`, on a `backend`, which is `sqlite` or `postgres`. `health` checks that writes would succeed.
- Tables: `schema`, and the `migrations` that lead to it.
- Writing data: `recording` makes single writes, and `importing` writes whole tables. Both raise the number in
  `versions`. They share `rows`, `places` and `users`. `receipts` makes a retried write harmless.
- Reading data: `mirror` keeps all of it in memory, and `listing` reads a page. `backups` copies it to a file.
- The society's own state: `accounts`, `tickets`, `used_names`, `generations` of models, and the message `log`.
  Beside the log lie the record of `answers` and the counts of `engagement`.
  `caching` speeds up the reads that every message needs.
"""
