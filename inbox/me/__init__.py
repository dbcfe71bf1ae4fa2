"""What Sayso holds about the person who is signed in, and their disputes of it."""
