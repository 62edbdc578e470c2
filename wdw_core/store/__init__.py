"""What is had from a finished result: queries, exports, review, recognition and evaluation."""
