"""Checks of derive against NumPy and plain loops: `check_derive.py NAME` runs one."""
import shlex

import numpy as np

import peck_stream
from events_common import attempt, numbers, refusal
from statistics_common import RNG, main, stream_of


def derived(options, formulas, table, batch=4096):
    operands = [f"out{i}={formula}" for i, formula in enumerate(formulas)]
    result = peck_stream.run(f"derive {options} {shlex.join(operands)}", stream_of(table, batch))
    return [result["trials"][f"out{i}"] for i in range(len(formulas))]


def with_holes(values):
    return np.where(RNG.random(len(values)) < 0.1, np.nan, values)


def arithmetic():
    x, y = with_holes(RNG.normal(size=1000)), with_holes(RNG.normal(size=1000))
    code = RNG.integers(0, 1 << 16, 1000)
    holes = 0 * x * y
    with np.errstate(all="ignore"):
        expected = {
            "x + y * 2 - 1 / x": x + y * 2 - 1 / x, "x - y - 1": x - y - 1, "x / y / 2": x / y / 2,
            "-x^2": -x ** 2, "2^x^2": 2 ** x ** 2, "2**-x * y": 2 ** -x * y, "x % y": x % y,
            "x^0": 1 + 0 * x, "1e-3*x+.5E+1": 1e-3 * x + 5, "x / 0": x * np.nan,
            "min(x, y, 0)": np.minimum(np.minimum(x, y), 0), "max(x, y)": np.maximum(x, y),
            "round(x, 2)": np.round(x, 2), "round(5 * x)": np.round(5 * x), "abs(x)": abs(x),
            "atan(x) / pi": np.arctan(x) / np.pi, "atanh(x)": np.arctanh(x),
            "x < y": (x < y) + holes, "x >= y": (x >= y) + holes,
            "if(x > 0, y, 7)": np.where(x > 0, y, 7) + 0 * x,
            "x when y > 0": np.where(y > 0, x, np.nan), "missing(x)": np.isnan(x),
            "coalesce(x, y)": np.where(np.isnan(x), y, x),
            "code & 0xF0 | 1": code & 0xF0 | 1, "code & 3 == 2": code & 3 == 2,
            "code % 5 in (1, 3)": np.isin(code % 5, [1, 3]),
        }
        for name in "sign sqrt exp log log2 log10 sin cos tan tanh floor ceil".split():
            expected[f"{name}(x)"] = getattr(np, name)(x)
    found = derived("", expected, {"x": x, "y": y, "code": code})
    for (formula, values), cells in zip(expected.items(), found):
        np.testing.assert_allclose(numbers(cells), values, 1e-11, 1e-15, err_msg=formula)


def logic():
    table = {"a": [0, 0, 0, 2, 2, 2, None, None, None], "b": [0, -1, None] * 3}
    assert derived("", ["a and b", "a || b", "not a", "not a == 2 or b and false"], table) == [
        [0, 0, 0, 0, 1, None, 0, None, None],
        [0, 1, None, 1, 1, 1, None, 1, None],
        [1, 1, 1, 0, 0, 0, None, None, None],
        [1, 1, 1, 0, 0, 0, None, None, None]]


def labels():
    table = {"q_S+": ["S 12", "sub-01", "gain: -2.5 V", "it's", 7, None]}
    expected = {
        "[q_S+] == 'it''s'": [0, 0, 0, 1, 0, None],
        '`q_S+` != "7.0"': [1, 1, 1, 1, 0, None],
        "[q_S+] like '[Ss]*[0-9]'": [1, 1, 0, 0, 0, None],
        "number([q_S+]) + 1": [None, None, None, None, 8, None],
        "number_in([q_S+])": [12, 1, -2.5, None, 7, None],
        "word([q_S+], 2)": [12, None, -2.5, None, None, None],
        "word([q_S+], -1)": [12, "sub-01", "V", "it's", 7, None],
        "paste('<', [q_S+], 0.5)": ["<S 120.5", "<sub-010.5", "<gain: -2.5 V0.5", "<it's0.5",
                                    "<70.5", None],
    }
    assert dict(zip(expected, derived("", expected, table))) == expected
    texts = {"text": ["p=-.5", "no.5", "trial 12.", "v1.2.3"]}
    assert derived("", ["number_in(text)"], texts) == [[-0.5, 5, 12, 1.2]]


def looking_back():
    group = RNG.integers(0, 5, 900)
    x = [None if draw == 0 else float(draw) for draw in RNG.integers(0, 4, 900)]
    expected = []
    for row in range(900):
        own = [x[i] for i in range(row + 1) if group[i] == group[row]]
        known = [value for value in own if value is not None]
        streak = next((i for i, value in enumerate(own[::-1]) if value != x[row]), len(own))
        running = [streak, sum(known), sum(known) / len(known)] if x[row] else [None] * 3
        expected.append((len(own), ([None] + own)[-2], ([None] + known)[-1], *running))
    formulas = ["row()", "previous(x)", "fill(x)", "streak(x)", "cumsum(x)", "cummean(x)"]
    for batch in (1, 7, 900):
        assert list(zip(*derived("--by g", formulas, {"g": group, "x": x}, batch))) == expected


def joining():
    rows = {"bird": ["a", "b", "a", "c"], "day": [1, 1, 2, 1], "x": [1, 2, 3, 4]}
    other = {"x": [10, 20, 30], "day": [2, 1, 1], "bird": ["a", "a", "b"]}
    command = "derive --join other --by bird,day 'd = other.x - x'"
    for data in (peck_stream.Writer().rows(rows).rows(other, "other").close(),
                 peck_stream.Writer().rows(other, "other").rows(rows).close()):
        done = attempt(command, data)
        assert peck_stream.read(done.stdout) == {
            "other": other,
            "trials": {**rows, "other.x": [20, 30, 10, None], "d": [19, 28, 7, None]}}
        assert b"1 of 4 rows have no partner" in done.stderr
    assert "rows 1 and 2 have one key (bird=a)" in refusal("derive --join other --by bird", data)
    assert "no other table 'truth'" in refusal("derive --join truth", data)


def bad_cells():
    data = stream_of({"x": [1] * 700 + ["oops"], "y": [1] * 300 + [0.5] * 401}, batch=290)
    assert "row 701: * needs a number, not the label 'oops'" in refusal("derive 'z=x*2'", data)
    assert "row 701" in refusal("derive --where 'y < 1' 'z=x*2'", data)
    assert "row 701: a condition" in refusal("derive --where x", data)
    assert "row 301: & works on bits" in refusal("derive 'z=y & 1'", data)


def further_back():
    table = {"g": RNG.integers(0, 3, 700).tolist(), "x": list(range(700))}
    distances = [1, 2, 5, 16, 17, 300]
    found = derived("--by g", [f"previous(x, {n})" for n in distances], table, batch=64)
    for n, column in zip(distances, found):
        for group in range(3):
            rows = [x for x, g in zip(table["x"], table["g"]) if g == group]
            assert [column[row] for row in rows] == ([None] * n + rows)[:len(rows)], n


def sorting():
    table = {"a": RNG.integers(0, 9, 9000).tolist(), "b": RNG.integers(0, 9, 9000).tolist(),
             "x": list(range(9000))}
    order = sorted(table["x"], key=lambda row: (table["a"][row], -table["b"][row]))
    for memory in 256, 0.05:
        found = peck_stream.run(f"PECK_MEMORY_MB={memory} derive --sort a,-b n=row\\(\\)",
                                stream_of(table, 700))["trials"]
        assert found["x"] == order and found["n"] == list(range(1, 9001))
    found = peck_stream.run("derive k=-b --sort a,k n=row\\(\\)", stream_of(table, 700))["trials"]
    assert found["x"] == order and found["n"] == [row + 1 for row in order]
    mixed = stream_of({"v": np.array(["s10", None, 3, "s2", -1], object)})
    assert peck_stream.run("derive --sort v", mixed)["trials"]["v"] == [-1, 3, "s2", "s10", None]
    assert peck_stream.run("derive --sort -v", mixed)["trials"]["v"] == ["s10", "s2", 3, -1, None]


def stacking():
    samples = RNG.normal(size=(50, 12))
    data = stream_of({"cue": list(range(50)), **{f"da.{i + 1}": samples[:, i] for i in range(12)}})
    stream = peck_stream.output("derive --long 'da=da.*' 'lag=number_in(variable)/4'", data)
    found = peck_stream.blocks(stream)
    assert found.axes == {"lag": [i / 4 for i in range(1, 13)]}
    assert np.array_equal(found["da"], samples)
    long = peck_stream.read(stream)["trials"]
    assert list(long) == ["cue", "variable", "da", "lag"]
    assert long["variable"][11:13] == ["da.12", "da.1"] and long["cue"][11:13] == [0, 1]


def empty():
    assert derived("", ["cumsum(x)"], {"x": []}) == [[]]


main(globals())
