"""Speed on one photo set: against COLMAP, against the floor, and with a second worker."""
