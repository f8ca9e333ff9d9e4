"""Speed on one photo set: against COLMAP, and against the floor."""
