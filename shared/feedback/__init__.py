"""Learning from use: visitors' feedback, the inbox of their photos, and the field report."""
