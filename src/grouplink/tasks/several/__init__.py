"""Several files of the same people or things, whose records compete for their partners."""
