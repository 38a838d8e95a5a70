"""What each command's report shows.

A layout has `sections(report)` for reading, and `records(report)`, a header and rows of plain
values, for CSV.
"""
