"""Each tenant's chain of receipts, its checkpoints and its export."""
