"""The one reader of photos: folders, pixels and tags."""
