"""The cases of `benchmarks/run.py`: a module for each table, with their inputs and peers."""
