"""Self-organising maps and winner-only networks, and the grouping of their units."""
