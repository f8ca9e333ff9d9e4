"""A synthetic town: invented buildings, and photos of them as a phone would take them."""
