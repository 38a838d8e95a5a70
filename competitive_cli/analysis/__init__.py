"""What a model says about data, as a report of plain values."""
