"""Arrays in, arrays out: assignments, centres and EM."""
