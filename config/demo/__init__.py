"""`sayso serve --demo`: two fictional organizations on a real Sayso, with fakes for their providers."""
