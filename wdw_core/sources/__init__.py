"""Reads crawls of any format into entries."""
