"""evidence, against the published updates, Monte Carlo and exact sums: `check_evidence.py`."""
import csv
import io
import subprocess

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import digamma, gammaln, logsumexp, softmax, xlogy


def evidence(log_evidences):
    rows = "".join(f"{s},50,1,m{m},{float(value)!r}\n"
                   for (s, m), value in np.ndenumerate(log_evidences))
    done = subprocess.run("acquire - | evidence | plot-export", shell=True, check=True, text=True,
                          input="rat,n,nll,model,log_evidence\n" + rows, stdout=subprocess.PIPE)
    table = list(csv.DictReader(io.StringIO(done.stdout)))
    return {name: np.array([float(row[name]) for row in table])
            for name in table[0] if name != "model"}


def reference(log_evidences):
    """The Dirichlet's counts, and the omnibus risk from the free energy's textbook form."""
    size = log_evidences.shape[1]
    counts = np.ones(size)
    for _ in range(3000):
        expected = digamma(counts) - digamma(counts.sum())
        shares = softmax(log_evidences + expected, axis=1)
        counts = 1 + shares.sum(0)
    joint = (shares * (log_evidences + expected)).sum() + gammaln(size)
    entropy = gammaln(counts).sum() - gammaln(counts.sum()) - ((counts - 1) * expected).sum()
    energy = joint + entropy - xlogy(shares, shares).sum()
    equal = (logsumexp(log_evidences, axis=1) - np.log(size)).sum()
    return counts, 1 / (1 + np.exp(energy - equal))


def main():
    rng = np.random.default_rng(1)
    for subjects, size, scale in (5, 2, 1), (20, 3, 3), (300, 6, 2), (1, 4, 5):
        log_evidences = rng.normal(-100 + 0.2 * np.arange(size), scale, (subjects, size))
        found = evidence(log_evidences)
        counts, risk = reference(log_evidences)
        wins = np.bincount(rng.dirichlet(counts, 200000).argmax(1), minlength=size) / 200000
        assert_allclose(found["log_evidence"], log_evidences.sum(0), rtol=1e-6)
        assert_allclose(found["best"], np.bincount(log_evidences.argmax(1), minlength=size))
        assert_allclose(found["frequency"], counts / counts.sum(), atol=1e-5)
        assert_allclose(found["omnibus_risk"], risk, atol=1e-5)
        assert_allclose(found["exceedance"], wins, atol=0.004)
        assert_allclose(found["exceedance"].sum(), 1, atol=1e-5)
        assert_allclose(found["protected_exceedance"], wins * (1 - risk) + risk / size, atol=0.004)

    # With 7 subjects certain of one model and 1 of the other, the frequency is exactly Beta(8, 2).
    found = evidence(np.array([[0, -500]] * 7 + [[-500, 0]]))
    assert_allclose(found["exceedance"][1], 10 / 512, rtol=1e-5)
    assert_allclose(found["omnibus_risk"], 1 / (1 + 256 / 72), rtol=1e-5)


if __name__ == "__main__":
    main()
