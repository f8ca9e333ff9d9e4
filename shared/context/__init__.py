"""Where a photo was taken, which way it looked, and what that says about each landmark."""
