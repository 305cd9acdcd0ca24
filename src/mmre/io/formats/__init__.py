"""Read files into a `SourceTable` of unparsed cells.

`files` detects the format, and reads JSON and Parquet itself. `delimited`, `workbooks` and `arff`
read the other formats. `header` detects the header row, and `concatenation` combines tables.
"""
