"""From pixels to an answer: fit, recognise, save and load. It knows no store and no job."""
