"""What the command line needs to know before anything slow is imported."""

DEFAULT_TOPICS = 8
MOST_TOPICS = 200
