"""Sayso beside DBOS and LangGraph, doing the same job on the same Postgres."""
