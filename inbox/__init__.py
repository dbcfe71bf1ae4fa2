"""Everything a person sees or is sent."""
