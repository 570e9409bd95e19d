# The rules of mt3.
