"""The limits of `wdw topics`. This file imports nothing, so that the command line starts quickly."""

DEFAULT_TOPICS = 8
MOST_TOPICS = 200
