"""The landmarks and their reference photos, and every change that people make to them."""
