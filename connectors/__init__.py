"""The systems that Sayso acts on, behind one interface."""
