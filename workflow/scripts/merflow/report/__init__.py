"""Tables to figures and pages. Computes no result."""
