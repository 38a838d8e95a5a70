"""Tables, the roles of their columns, and their encoding as a matrix."""
