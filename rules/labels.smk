# The rules of labels.
