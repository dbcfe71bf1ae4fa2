"""The stages of the pipeline. Each takes a batch and a list of its decisions, and calls no network itself."""
