"""How song results are stored. One module a kind, so that an edit reruns only that kind."""
