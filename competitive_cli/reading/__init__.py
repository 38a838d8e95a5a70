"""Files and Python's tables in, datasets out.

`files` is the way in. It makes passes over the files under a `plan`, and starts again if later
rows overturn it. `inputs` lists a folder's files, and `partitions` adds the columns that their
paths hold. In each pass `stream` gives a file's bytes, `detect` finds its format, and a module in
`formats` yields its rows.

| to add | where |
|---|---|
| a file format | a module in `formats`, and a line in `detect.FORMATS` |
| a rule for a table's layout | `sample`, `header`, `footer` or `totals`; `layout` joins them |
| a way to write a value | `cell_types`; `column_rules` says what a column of them becomes |
| one that only a whole column can confirm | `notations` |
| a guess that later rows can overturn | a field in `plan`, and a `require_` call on `context` |
"""
