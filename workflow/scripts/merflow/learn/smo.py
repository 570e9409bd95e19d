"""Support vector machines on a precomputed float32 kernel.

Sequential minimal optimisation with the second-order choice of pairs of Fan, Chen and Lin (2005),
as in libsvm. Classification and regression are one problem in signed coefficients b:
maximise goal·b − b·K·b / 2, with lower ≤ b ≤ upper and sum(b) = 0.
"""

import numpy as np
from numba import njit

from merflow.learn.study import Array, Rows

# libsvm's default.
TOLERANCE = np.float32(1e-3)
# Stands in for the curvature of a kernel that is not positive definite.
LEAST_CURVATURE = np.float32(1e-12)
# Added to a gradient to take its variable out of a search without a branch.
BARRED = np.float32(1e30)
# Rows are padded to whole blocks of vector registers.
PADDING = 64
ZERO = np.float32(0)


@njit(cache=True, fastmath=True, error_model="numpy")
def solve(
    kernel: Array,
    rows: Rows,
    goal: Array,
    lower: Array,
    upper: Array,
    most_steps: int,
    coefficients: Array,
) -> tuple[bool, float]:
    """Solves for the variables that stand for `rows` of the kernel, which may repeat.

    Adds the solution to `coefficients` (one for each row of the kernel), and returns whether it
    converged within `most_steps`, and the bias.
    """
    count = len(rows)
    width = (count + PADDING - 1) // PADDING * PADDING
    solution = np.zeros(count, np.float64)
    gradient = np.zeros(width, np.float32)
    diagonal = np.zeros(width, np.float32)
    cannot_rise = np.zeros(width, np.float32)
    cannot_fall = np.zeros(width, np.float32)
    merit = np.zeros(width, np.float32)
    merit_bits = merit.view(np.int32)
    gathered = np.empty((count, width), np.float32)
    is_gathered = np.zeros(count, np.bool_)
    for k in range(width):
        cannot_rise[k] = ZERO if k < count and upper[k] > 0 else BARRED
        cannot_fall[k] = ZERO if k < count and lower[k] < 0 else BARRED
    for k in range(count):
        gradient[k] = goal[k]
        diagonal[k] = kernel[rows[k], rows[k]]

    highest = ZERO
    converged = False
    for _ in range(most_steps):
        for k in range(width):
            merit[k] = gradient[k] - cannot_rise[k]
        i = _position_of_largest(merit_bits)
        highest = gradient[i]
        if not is_gathered[i]:
            _gather(kernel, rows, i, gathered)
            is_gathered[i] = True

        violations = np.int32(0)
        own = diagonal[i]
        for k in range(width):
            gap = highest - gradient[k] - cannot_fall[k]
            violations = np.int32(violations | np.int32(gap > TOLERANCE))
            gap = max(gap, ZERO)
            curvature = own + diagonal[k] - gathered[i, k] - gathered[i, k]
            merit[k] = gap * gap / max(curvature, LEAST_CURVATURE)
        if not violations or cannot_rise[i]:
            converged = True
            break
        j = _position_of_largest(merit_bits)
        if j >= count or not merit[j] > 0:
            break
        if not is_gathered[j]:
            _gather(kernel, rows, j, gathered)
            is_gathered[j] = True

        curvature = max(own + diagonal[j] - gathered[i, j] - gathered[i, j], LEAST_CURVATURE)
        room_i, room_j = upper[i] - solution[i], solution[j] - lower[j]
        step = min((highest - gradient[j]) / curvature, room_i, room_j)
        solution[i] += step
        solution[j] -= step
        cannot_rise[i] = BARRED if step == room_i else ZERO
        cannot_fall[j] = BARRED if step == room_j else ZERO
        cannot_fall[i] = cannot_rise[j] = ZERO
        short_step = np.float32(step)
        for k in range(width):
            gradient[k] -= short_step * (gathered[i, k] - gathered[j, k])

    lowest = BARRED
    for k in range(count):
        coefficients[rows[k]] += solution[k]
        lowest = min(lowest, gradient[k] + cannot_fall[k])
    return converged, (float(highest) + float(lowest)) / 2


@njit(cache=True, inline="always")
def _position_of_largest(bits: Array) -> int:
    """Argmax of floats, given their bits: integer maxima vectorise, where float ones do not."""
    best = np.int64(-(2**63))
    for k in range(len(bits)):
        value = np.int64(bits[k])
        ordered = value ^ ((value >> 31) & 0x7FFFFFFF)
        best = max(best, (ordered << 32) | k)
    return best & 0xFFFFFFFF  # type: ignore[return-value]


@njit(cache=True)
def _gather(kernel: Array, rows: Rows, variable: int, gathered: Array) -> None:
    source = np.uint64(rows[variable])
    for k in range(len(rows)):
        gathered[variable, k] = kernel[source, np.uint64(rows[k])]
    for k in range(len(rows), gathered.shape[1]):
        gathered[variable, k] = 0
