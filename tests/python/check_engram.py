"""Checks engram, on random trials, against the model written out over all 500 Kenyon cells."""
from dataclasses import dataclass

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import softmax

from peck_stream import Writer, run

ODOURS = ["A", "B", "C"]
CODES = dict(zip(["R", "P"] + ODOURS, np.eye(20).repeat(25, axis=1) / 5))


@dataclass
class Engram:
    template: np.ndarray
    channel: int
    valence: int
    fast: float = 0.12
    slow: float = 0

    def signed(self, pattern):
        return self.valence * (self.fast + self.slow) / 2 * (self.template @ pattern)


def learn(engrams, trace, event, competing):
    sums = [sum(e.signed(trace) for e in engrams if e.channel == channel) for channel in (0, 1)]
    errors = (event == "R") - max(sums[0], 0), -(event == "P") - min(sums[1], 0)
    for channel, error in enumerate(errors):
        own = [e for e in engrams if e.channel == channel]
        explained = any(e.template @ trace >= 0.3 and e.valence * error > 0 for e in own)
        if np.hypot(*errors) > 0.3 and abs(error) > 0.1 and not explained:
            engrams.append(Engram(trace, channel, np.sign(error)))
        elif own:
            beliefs = softmax([10 * (e.template @ trace + e.valence * error) for e in own])
            for e, belief in zip(own, beliefs):
                teaching = (belief if competing else 1) * (e.template @ trace) * e.valence * error
                if e.fast > 0.4 or e.slow > 0:
                    e.slow = max(0, e.slow + 0.2 * teaching)
                e.fast = max(0, e.fast + 0.6 * teaching)
    return [e for e in engrams if e.fast >= 0.1 or e.slow > 0]


def main():
    rng = np.random.default_rng(2)
    trials = [[*rng.choice(ODOURS, rng.integers(1, 4)), rng.choice(["R", "P", "nothing"])]
              for _ in range(60)]
    switches = rng.choice(["on", "on", "off"], len(trials))
    table = {"events": [" ".join(trial) for trial in trials], "smp108": switches.tolist()}
    got = run("engram --odours A,B,C --codes disjoint", Writer("trials").rows(table).close())
    engrams, matrix, strengths = [], np.zeros((500, 500)), []
    for row, (first, *events) in enumerate(trials):
        trace = CODES[first]
        for event in events:
            engrams = learn(engrams, trace, event, switches[row] == "on")
            if event != "nothing":
                mixed = 0.6 * trace + 0.4 * CODES[event]
                mixed /= np.linalg.norm(mixed)
                matrix += 0.4 * np.outer(mixed - matrix @ trace, trace)
                trace = mixed
        strengths += [[e.valence, e.fast, e.slow] for e in engrams]
        for odour in ODOURS:
            code = CODES[odour]
            future = code + matrix @ (code + matrix @ (code + matrix @ code))
            assert_allclose(got["trials"][f"value_{odour}"][row],
                            sum(e.signed(future) for e in engrams), atol=1e-9)
    listed = got["engrams"]
    assert_allclose(np.transpose([listed["valence"], listed["fast"], listed["slow"]]), strengths,
                    atol=1e-9)


if __name__ == "__main__":
    main()
