"""The fastest two-rate fits that we could write in Python: `baseline_fits_tuned.py FILE`.

Numba runs BFGS from ten starts for each run, 64 descents at a time in SIMD lanes, with exact
gradients. It prints each run's nlpp, and then its CPU seconds without start-up and imports.
"""
import math
import sys
import time

import numba
import numpy as np

LANES, STARTS, MOST_STEPS = 64, 10, 150
PRIOR_CONSTANT = (4 * math.lgamma(1.1) - 2 * math.lgamma(2.2) + math.lgamma(1.2)
                  + 1.2 * math.log(5))
compiled = numba.njit(fastmath=True, cache=True, error_model="numpy")

# Where each row of LANES numbers starts in one flat array, which is what Numba will vectorise.
(UP, DOWN, BETA, LEAD, Q0, LEAD_UP, Q0_UP, LEAD_DOWN, Q0_DOWN, PRODUCT, LINEAR, BY_UP, BY_DOWN,
 BY_BETA, SIZE) = range(0, 15 * LANES, LANES)


@numba.njit(fastmath=True, inline="always")
def fade(x):
    """exp(-x) for x >= 0, in a form that vectorises."""
    y = -min(x, 30.0) / 128
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y / 720)))))
    y = (y * y) * (y * y)
    y = (y * y) * (y * y)
    y = (y * y) * (y * y)
    return y * y


@compiled
def evaluate(x, choices, rewards, rows, costs, slopes):
    """`x` holds the rates' logits and log beta. The state is arm 0's value and arm 1's lead."""
    rows[:] = 0
    for i in range(LANES):
        rows[UP + i], rows[DOWN + i] = 1 / (1 + math.exp(-x[i, 0])), 1 / (1 + math.exp(-x[i, 1]))
        rows[BETA + i], rows[PRODUCT + i] = math.exp(x[i, 2]), 1
    for t in range(len(choices)):
        chosen, paid = choices[t], rewards[t]
        for i in range(LANES):
            c = chosen[i]
            side = 2 * c - 1
            z = side * rows[BETA + i] * rows[LEAD + i]
            e = fade(abs(z))
            rows[PRODUCT + i] *= 1 + e
            rows[LINEAR + i] += max(-z, 0.0)
            pull = side * (e if z > 0 else 1.0) / (1 + e)
            rows[BY_UP + i] -= pull * rows[LEAD_UP + i]
            rows[BY_DOWN + i] -= pull * rows[LEAD_DOWN + i]
            rows[BY_BETA + i] -= pull * rows[LEAD + i]
            rpe = paid[i] - rows[Q0 + i] - c * rows[LEAD + i]
            rate = rows[DOWN + i] + (rpe >= 0) * (rows[UP + i] - rows[DOWN + i])
            up = max(rpe, 0.0) - rate * (rows[Q0_UP + i] + c * rows[LEAD_UP + i])
            down = min(rpe, 0.0) - rate * (rows[Q0_DOWN + i] + c * rows[LEAD_DOWN + i])
            rows[LEAD + i] += side * rate * rpe
            rows[LEAD_UP + i] += side * up
            rows[LEAD_DOWN + i] += side * down
            rows[Q0 + i] += (1 - c) * rate * rpe
            rows[Q0_UP + i] += (1 - c) * up
            rows[Q0_DOWN + i] += (1 - c) * down
    for i in range(LANES):
        a, b, beta = rows[UP + i], rows[DOWN + i], rows[BETA + i]
        costs[i] = (PRIOR_CONSTANT + rows[LINEAR + i] + math.log(rows[PRODUCT + i])
                    - 0.1 * math.log(a * (1 - a) * b * (1 - b)) - 0.2 * x[i, 2] + beta / 5)
        slopes[i, 0] = beta * rows[BY_UP + i] * a * (1 - a) + 0.2 * a - 0.1
        slopes[i, 1] = beta * rows[BY_DOWN + i] * b * (1 - b) + 0.2 * b - 0.1
        slopes[i, 2] = beta * rows[BY_BETA + i] + beta / 5 - 0.2


@compiled
def update_inverse(inverse, move, change, work):
    curve, along = 0.0, 0.0
    for j in range(3):
        work[j] = inverse[j, 0] * change[0] + inverse[j, 1] * change[1] + inverse[j, 2] * change[2]
        curve, along = curve + move[j] * change[j], along + work[j] * change[j]
    for j in range(3 if curve > 1e-14 else 0):
        for k in range(3):
            inverse[j, k] += ((1 + along / curve) * move[j] * move[k]
                              - work[j] * move[k] - move[j] * work[k]) / curve


@compiled
def fit(all_choices, all_rewards, starts):
    best = np.full(len(all_choices), 1e300)
    choices = np.zeros((all_choices.shape[1], LANES))
    rewards = choices.copy()
    x, slopes, kept, kept_slopes, moves = np.zeros((5, LANES, 3))
    costs, kept_costs = np.zeros((2, LANES))
    inverses, rows, change, work = np.zeros((LANES, 3, 3)), np.zeros(SIZE), np.zeros(3), np.zeros(3)
    runs, steps = np.full(LANES, -1), np.zeros(LANES, np.int64)
    begun = 0
    while begun < len(best) * STARTS or runs.max() >= 0:
        for i in range(LANES):
            if runs[i] < 0 and begun < len(best) * STARTS:
                runs[i], steps[i], kept_costs[i] = begun // STARTS, 0, 1e300
                for t in range(len(choices)):
                    choices[t, i], rewards[t, i] = all_choices[runs[i], t], all_rewards[runs[i], t]
                for j in range(3):
                    x[i, j], moves[i, j] = starts[begun % STARTS, j], 0
                    for k in range(3):
                        inverses[i, j, k] = 0.3 * (j == k)
                begun += 1
        evaluate(x, choices, rewards, rows, costs, slopes)
        for i in range(LANES):
            if runs[i] < 0:
                continue
            steps[i] += 1
            share, steepest = 0.3, 1.0
            if costs[i] <= kept_costs[i]:
                for j in range(3):
                    change[j] = slopes[i, j] - kept_slopes[i, j]
                update_inverse(inverses[i], moves[i], change, work)
                kept_costs[i], steepest, longest = costs[i], 0.0, 1.5
                for j in range(3):
                    kept[i, j], kept_slopes[i, j], moves[i, j] = x[i, j], slopes[i, j], 0
                    for k in range(3):
                        moves[i, j] -= inverses[i, j, k] * slopes[i, k]
                    steepest = max(steepest, abs(slopes[i, j]))
                    longest = max(longest, abs(moves[i, j]))
                share = 1.5 / longest
            for j in range(3):
                moves[i, j] *= share
                x[i, j] = min(max(kept[i, j] + moves[i, j], -14.0), 14.0 if j < 2 else 4.6)
            if steepest < 1e-4 or steps[i] > MOST_STEPS:
                best[runs[i]], runs[i] = min(best[runs[i]], kept_costs[i]), -1
    return best


def main(path):
    rates, betas = np.split(np.random.default_rng(3).uniform(0.01, 0.99, (STARTS, 3)), [2], axis=1)
    starts = np.hstack([np.log(rates / (1 - rates)), np.log(15 * betas)])
    fit(np.zeros((1, 2)), np.zeros((1, 2)), starts)  # compiles
    began = time.process_time()
    runs, choices, rewards = np.loadtxt(path, np.int32, delimiter=",", skiprows=1).T
    shape = len(np.unique(runs)), -1
    np.savetxt(sys.stdout, fit(choices.reshape(shape) * 1.0, rewards.reshape(shape) * 1.0, starts))
    print(time.process_time() - began)


if __name__ == "__main__":
    main(sys.argv[1])
