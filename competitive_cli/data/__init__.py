"""Files and arrays in, a `Dataset` and its encoded matrix out."""
