"""The Postgres and Redis that Sayso runs for itself, and the supervision of its processes."""
