"""From stored persons and pairs to a published result, with or without a cluster."""
