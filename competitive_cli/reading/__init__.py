"""One reader per file format, and the pieces that they share.

A format's module has `chunks(file, reading)`, which yields at least one `Dataset` and fills
`file.found`. To add one, write that module and list it in `detect.py`.
"""
