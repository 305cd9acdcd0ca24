"""Convert unparsed cells to typed values.

`column` holds the cells of one column and caches values derived from them. `amounts` parses
numbers and durations, `efforts` converts them to a common unit, and `dates` parses dates.
`vocabulary` loads the known headers, states, units and tracker layouts from the TOML files.
"""
