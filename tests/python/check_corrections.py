"""Checks of correlate and contrast on tables with axes, and of p_corrected: `NAME` runs one."""
import itertools

import numpy as np
from scipy import ndimage, stats

import peck_stream
from check_correlate import shifted
from statistics_common import RNG, expect, main, result

AXES = {"lag": np.arange(9) / 10, "channel": ["C3", "C4"], "frequency": np.arange(4.0, 11)}
CORRELATE = "correlate -t power --y power --x x"
CONTRAST = "contrast -t power --y power"


def maps(count):
    """Smooth noise, and a patch of the first channel for an effect."""
    noise = ndimage.gaussian_filter(RNG.normal(size=(count, 9, 2, 7)), (0, 1, 0, 1))
    patch = np.zeros((9, 2, 7))
    patch[2:6, 0, 1:4] = 1
    return noise / noise.std(), patch


def stream(own, power, **more):
    measures = {name: values.astype("f4") for name, values in {"power": power, **more}.items()}
    return peck_stream.Writer(main="power").blocks(own, AXES, measures).close()


def blocks(command, data):
    return peck_stream.blocks(peck_stream.output(command, data))


def clusters_of(t, threshold):
    """The mass and the cells of each cluster in one channel's map."""
    for inside in t > threshold, t < -threshold:
        labels, count = ndimage.label(inside)
        yield from ((t[labels == i].sum(), labels == i) for i in range(1, count + 1))


def cells_of(t, _):
    for index in np.ndindex(t.shape):
        cell = np.zeros(t.shape, bool)
        cell[index] = True
        yield t[index], cell


def stepped_down(replicas, threshold, divisor, peaks_of):
    """p_corrected from t maps, of which the first is the data's, a channel at a time."""
    def greatest_of(t):
        return max((abs(mass) for mass, _ in peaks_of(t, threshold)), default=0)

    greatest = np.array([[greatest_of(t[:, channel]) for t in replicas] for channel in (0, 1)])
    strong, weak = np.argsort(-greatest[:, 0])
    p, floor = np.ones(replicas[0].shape), 0
    for channel, null in (strong, greatest.max(0)), (weak, greatest[weak]):
        for mass, cells in peaks_of(replicas[0][:, channel], threshold):
            p[:, channel][cells] = np.clip(np.sum(null >= abs(mass)) / divisor, floor, 1)
        floor = p[:, channel].min()
    return p


def sign_flips():
    noise, patch = maps(7)
    power = (noise + 2.5 * patch).astype("f4")
    data = stream({"bird": np.arange(7)}, power)
    replicas = [stats.ttest_1samp(power * np.reshape((*signs, 1), (7, 1, 1, 1)), 0).statistic
                for signs in itertools.product((1, -1), repeat=6)]
    threshold = stats.t.ppf(0.975, 6)
    for method, peaks_of in ("cluster", clusters_of), ("max", cells_of):
        found = blocks(f"{CONTRAST} --unit bird --correct {method}", data)
        own = stats.ttest_1samp(power.astype(float), 0).pvalue
        expected = stepped_down(replicas, threshold, 64, peaks_of)
        np.testing.assert_allclose(found["p"][0], own, 1e-5)
        expected = expected if method == "cluster" else np.maximum(expected, own)
        np.testing.assert_allclose(found["p_corrected"][0], expected, 1e-5)
    table = peck_stream.run(f"{CONTRAST} --unit bird", data)["clusters"]
    mass, cells = max(clusters_of(replicas[0][:, 0], threshold), key=lambda cluster: cluster[0])
    lags, frequencies = np.nonzero(cells)
    expect({name: column[0] for name, column in table.items()}, 1e-5, mass=mass, p=1 / 64,
           cells=cells.sum(), channel_first="C3", channel_last="C3", lag_first=lags.min() / 10,
           lag_last=lags.max() / 10, frequency_last=4 + frequencies.max())
    found = blocks(f"{CONTRAST} --unit bird --correct fdr", data)
    ranked = np.sort(own, None) * own.size / np.arange(1, own.size + 1)
    np.testing.assert_allclose(np.sort(found["p_corrected"], None),
                               np.minimum.accumulate(ranked[::-1])[::-1], 1e-5)


def shifts():
    noise, patch = maps(300)
    x = RNG.normal(size=300)
    power = (noise + 0.3 * x[:, None, None, None] * patch).astype("f4")
    rho = np.apply_along_axis(lambda y: shifted(x[30:-30], y), 0, power)
    replicas = np.roll(rho * np.sqrt(238 / (1 - rho ** 2)), -30, 0)
    data = stream({"x": x}, power)
    found = blocks(f"{CORRELATE} --method pearson", data)
    np.testing.assert_allclose(found["p_corrected"][0],
                               stepped_down(replicas, stats.t.ppf(0.975, 238), 31, clusters_of))
    assert found["p_corrected"][0, 3, 0, 2] == 1 / 31
    spilled = blocks(f"PECK_MEMORY_MB=0 {CORRELATE} --method pearson", data)
    np.testing.assert_array_equal(spilled["rho"], found["rho"])


def orders():
    """Random orders find an effect between independent rows, and little else."""
    noise, patch = maps(40)
    strain = (np.arange(40) < 12) * 1.0
    power = noise * (1 + strain[:, None, None, None]) + 3 * strain[:, None, None, None] * patch
    data = stream({"x": strain, "bird": np.arange(40)}, power)
    for command in (f"{CORRELATE} --independent", f"{CONTRAST} --between x --unit bird",
                    f"{CONTRAST} --between x --independent --test rank"):
        p = blocks(command, data)["p_corrected"][0]
        assert p[3, 0, 2] <= 0.01 and np.mean(p[:, 1] <= 0.01) < 0.1, command
    clusters = peck_stream.run(f"{CONTRAST} --between x --unit bird", data)["clusters"]
    t = stats.ttest_ind(power[:12], power[12:], equal_var=False).statistic
    masses = [mass for mass, _ in clusters_of(t[:, 0], stats.t.ppf(0.975, 38))]
    np.testing.assert_allclose(clusters["mass"][0], max(masses), 1e-4)


def cells_alone():
    """A cell of a block has the results that it would have as a table of its own."""
    noise, _ = maps(240)
    noise[RNG.random(noise.shape) < 0.01] = np.nan
    noise[:, 0] = np.nan
    power, baseline = noise.astype("f4"), RNG.normal(size=(240, 1, 2, 7)).astype("f4")
    own = {"x": RNG.normal(size=240), "side": RNG.integers(2, size=240),
           "session": np.arange(240) // 20, "bird": np.arange(240) // 80}
    data = stream(own, power, baseline=baseline)
    for command in (f"{CORRELATE} --partial baseline", f"{CORRELATE} --unit bird",
                    f"{CONTRAST} --between side --interleaved",
                    f"{CONTRAST} --against baseline --unit bird"):
        found = blocks(command, data)
        flat = blocks(f"plot-export -t power | acquire - | {command.replace('-t power', '')} "
                      "--across lag,channel,frequency", data)
        assert np.isnan(found["p"][0, 0]).all()
        np.testing.assert_allclose(flat["p_corrected"], found["p_corrected"], 1e-5)
        for lag, channel, frequency in (1, 0, 0), (4, 1, 2), (8, 1, 6):
            row, = result(command.replace("-t power", ""), {
                **own, "power": power[:, lag, channel, frequency],
                "baseline": baseline[:, 0, channel, frequency]})
            cell = 0, lag, channel, frequency
            expect(row, p=found["p"][cell], p_naive=found["p_naive"][cell])


def many_neurons():
    """Holm's correction cannot pass a shift test, and a strong effect must not hide a weak one."""
    x = ndimage.gaussian_filter1d(RNG.normal(size=600), 2)
    x /= x.std()
    gains = np.r_[3, 0.4, np.zeros(28)]
    table = {"x": x, **{f"n{i}": gain * x + RNG.normal(size=600) for i, gain in enumerate(gains)}}
    rows = result(f"correlate --x x --y {','.join(list(table)[1:])}", table)
    assert [row["p_corrected"] <= 0.1 for row in rows] == list(gains > 0), rows
    assert rows[0]["p_holm"] > 0.4 and rows[0]["stars"] == "*"


if __name__ == "__main__":
    main(globals())
