"""Trained models, what they expect of new data, and their files."""
