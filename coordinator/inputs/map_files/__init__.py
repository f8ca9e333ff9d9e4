"""A reader for each format of landmark list that is not a table. `formats.py` lists them."""
