"""What every kind of linking shares: evidence, the score of a cluster, search and learning."""
