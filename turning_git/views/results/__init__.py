"""A quest's results: as rows of data, as a table, and as the cells of a spreadsheet."""
