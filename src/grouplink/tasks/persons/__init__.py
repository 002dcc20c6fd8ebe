"""Family reconstitution: the people named in births, marriages and deaths, joined into lives and a pedigree."""
