"""Local features, codebooks, matching and geometric verification."""
