# The rules of apply.
