"""The one training graph. A job runs its steps on workers, and `Recognizer.fit` in memory."""
