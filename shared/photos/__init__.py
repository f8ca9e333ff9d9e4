"""The one reader of photo files: pixels and tags."""
