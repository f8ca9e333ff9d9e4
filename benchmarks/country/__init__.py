"""How cost and accuracy change from 10,000 photos to 100,000, most of them fabricated."""
