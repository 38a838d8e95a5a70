"""Reports and rows as Excel workbooks. Start at `report.py`."""
