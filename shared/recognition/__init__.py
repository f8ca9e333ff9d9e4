"""From a photo and its tags to an answer, with a model held in memory."""
