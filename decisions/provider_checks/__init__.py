"""Compares what a provider says was done with what the receipts say."""
