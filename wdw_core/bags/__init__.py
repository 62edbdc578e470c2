"""Bags of features, arrays in and arrays out: visual words, naive Bayes, pLSA and doublets."""
