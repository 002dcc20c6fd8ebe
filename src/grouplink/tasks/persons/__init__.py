"""Family reconstitution: the people in births, marriages and deaths, joined into lives and a pedigree."""
