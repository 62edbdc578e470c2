"""The stages and tables of visual words, topics and labels."""
