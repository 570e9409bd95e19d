"""What the rules call. With the command line, the only code that knows where results lie."""
