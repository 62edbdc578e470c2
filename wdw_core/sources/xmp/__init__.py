"""XMP as other programs write it: its RDF forms, and the people that it names."""
