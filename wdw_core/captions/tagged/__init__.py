"""The reader that German, French and Spanish share. It works on spaCy's tags and on word lists."""
