"""Local and global features of a picture, each kind behind one small interface."""
