"""`sayso serve --demo`: a fictional lamp shop and a scripted agent, on either side of a real Sayso."""
