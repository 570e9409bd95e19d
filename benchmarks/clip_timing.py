"""What a function costs on some clips."""

import time


def cpu_seconds(function, inputs):
    """The mean CPU time of a call, after one to warm up, and the results."""
    function(inputs[0])
    start = time.process_time()
    results = [function(value) for value in inputs]
    return (time.process_time() - start) / len(inputs), results
