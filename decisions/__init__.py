"""The pipeline that takes a proposal to a sealed receipt."""
