"""One module a command of `merflow`. Each is imported only when its command is run."""
