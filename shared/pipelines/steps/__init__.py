"""The steps that plans are made of: thin calls of the recogniser, on what the store holds."""
