"""Cash outs: their terms, how wrong their price can be, and a table of colluders who play on that."""
