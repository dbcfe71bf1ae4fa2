"""The part of erasure that only this package can do: its own tables, sign-in and pages."""
