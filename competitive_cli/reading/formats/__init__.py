"""The file formats. Each has a line in `detect.FORMATS`, and a module that is loaded on demand.

A module's `chunks(source, context)` calls `context.set_columns`, yields at least one `Dataset`,
and notes in `context.file.found` what `inspect` should show. Under "roles" there, it may give
columns the role "class", "id" or "unused", by name. Its errors need not name the file.
The source of a binary format is a stream of bytes. That of a text format is a `TextReader`, and
its module also has `recognises(lines)`, which is given the first lines that are not blank,
stripped and in lower case. It is loaded for that only if they match the format's `opening`.
"""
