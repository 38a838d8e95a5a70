"""Supervised LVQ: Kohonen's rules and the GLVQ family."""
