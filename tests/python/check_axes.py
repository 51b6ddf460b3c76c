"""Tables with axes. To a user each is its long table, which NumPy builds here as the reference."""
import itertools
import sys
from pathlib import Path

import numpy as np
import peck_stream
from events_common import attempt, refusal
from peck_stream import Writer, blocks, output, read, run

AXES = {"channel": ["Cz", "Pz", "Oz"], "frequency": [4, 8], "lag": [-0.1, 0, 0.1, 0.2, 0.3]}


def study(seed=0, trials=7, axes=AXES, holes=False):
    """The same table as blocks, and as plain rows."""
    rng = np.random.default_rng(seed)
    shape = (trials, *map(len, axes.values()))
    own = {"trial": list(range(1, trials + 1)), "cue": rng.choice(["a", "b"], trials).tolist(),
           "reward": rng.integers(0, 2, trials).tolist(), "bird": [t % 3 for t in range(trials)]}
    measures = {"power": rng.gamma(2, size=shape).astype("f4"),
                "baseline": rng.gamma(2, size=(*shape[:-1], 1)).astype("f4"),
                "exact": rng.normal(size=shape),
                "status": rng.choice(["ok", "edge"], (trials, 1, *shape[2:]))}
    measures["power"][rng.random(shape) < 0.1] = np.nan
    absent = rng.random(shape) < 0.2 if holes else None
    long = {name: [] for name in [*own, *axes, *measures]}
    for index in itertools.product(*map(range, shape)):
        if holes and absent[index]:
            continue
        row = [cells[index[0]] for cells in own.values()]
        row += [values[i] for values, i in zip(axes.values(), index[1:])]
        row += [np.broadcast_to(values, shape)[index].item() for values in measures.values()]
        for cells, cell in zip(long.values(), row):
            cells.append(None if cell != cell else cell)
    return (Writer("power").blocks(own, axes, measures, absent=absent).close(),
            Writer("power", version=1).rows(long, "power").close())


def same(a, b, tolerance=0.0):
    assert list(a) == list(b), (list(a), list(b))
    for name in a:
        assert len(a[name]) == len(b[name]), (name, len(a[name]), len(b[name]))
        for x, y in zip(a[name], b[name]):
            close = isinstance(x, float) and isinstance(y, float) and \
                abs(x - y) <= tolerance * max(abs(y), 1)
            assert x == y or close, (name, x, y)


def check_expansion():
    for holes in False, True:
        dense, long = study(holes=holes)
        same(read(dense)["power"], read(long)["power"])
        for pipeline in ["plot-export", "acquire - | plot-export", "frames --recover | plot-export",
                         "plot-export --where 'lag > 0 and power > 1' --columns lag,exact"]:
            assert output(pipeline, dense) == output(pipeline, long), pipeline
        assert output("frames -o -", dense) == dense and output("frames -o -", long) == long


def sorted_rows(table, keys=None):
    table.pop("file", None)
    table.pop("source_trial", None)
    places = [list(table).index(key) for key in keys or table]
    rows = sorted(zip(*table.values()), key=lambda row: repr([row[i] for i in places]))
    return dict(zip(table, map(list, zip(*rows))))


def check_concat():
    others = {"same": AXES, "overlapping": {**AXES, "channel": ["Fz", "Cz"], "lag": [0.05, 0.1]},
              "renamed": {"site": ["x", "y"], "lag": [0, 1]}}
    for kind, axes in others.items():
        for name, (dense, long) in {"a": study(1), "b": study(2, 4, axes, True)}.items():
            for folder, data in ("dense", dense), ("long", long):
                Path(folder).mkdir(exist_ok=True)
                Path(folder, f"{name}.peck").write_bytes(data)
        expected = sorted_rows(run("acquire --concat long/a.peck long/b.peck")["power"])
        for first, second in ("dense", "dense"), ("dense", "long"), ("long", "dense"):
            data = output(f"acquire --concat {first}/a.peck {second}/b.peck")
            same(sorted_rows(read(data)["power"]), expected)
            keeps = "axes" in peck_stream.frames(data)[1]
            assert keeps == (first == second and kind != "renamed"), (kind, first, second)
            if keeps and kind == "overlapping":
                assert blocks(data, "power").axes["lag"] == [-0.1, 0, 0.05, 0.1, 0.2, 0.3]


def check_renumbering():
    """The second session's trials come after its blocks, out of order, and without one."""
    for name, numbers in ("a", [1, 2, 3]), ("b", [3, 1]):
        writer = Writer("power").blocks({"trial": [1, 2, 3]}, {"lag": [0, 1]},
                                        {"power": np.ones((3, 2), "f4")})
        writer.rows({"trial": numbers, "rpe": [f"{name}{n}" for n in numbers]})
        Path(f"{name}.peck").write_bytes(writer.close())
    found = blocks(output("acquire --concat a.peck b.peck | derive -t power --join trials "
                          "--by trial x=rpe 2>/dev/null")).columns
    assert np.array_equal(found["trial"].ravel(), [1, 2, 3, 5, np.nan, 4], equal_nan=True)
    assert found["source_trial"].ravel().tolist() == [1, 2, 3, 1, 2, 3]
    assert found["x"].ravel().tolist() == ["a1", "a2", "a3", "b1", None, "b3"]


def both_ways(command, holes, table="power", ordered=True):
    """Runs it on the blocks and on the plain rows, which must agree. Returns the first stream."""
    dense, long = (output(command, data) for data in study(holes=holes))
    found, expected = read(dense)[table], read(long)[table]
    if "power_sem" in found or "sem" in found:
        # The cells of a trial are not independent, which a plain table must be told.
        unit = "" if "--unit" in command else " --unit trial"
        of_trials = run(command + unit, study(holes=holes)[1])[table]
        expected.update({name: of_trials[name] for name in expected if name.endswith("sem")})
    if not ordered:
        keys = [name for name in found if name in (*AXES, "trial", "cue", "reward", "status")]
        found, expected = sorted_rows(found, keys), sorted_rows(expected, keys)
    same(found, expected, 1e-6)
    return dense


def has_axes(data, table):
    return any("axes" in frame and frame["stream"] == table for frame in peck_stream.frames(data))


def check_where():
    cuts = {"lag >= 0": [3, 2, 4], "lag > 0 and reward == 1 and channel != 'Pz'": [2, 2, 3],
            "trial < 5 and (frequency == 8 and power > 1)": [3, 1, 5], "power > 1": [3, 2, 5],
            "lag > 0.1 or channel == 'Cz'": [3, 2, 5], "lag * frequency > 1.3": [3, 1, 2],
            "status == 'ok'": [3, 2, 5], "lag > 9": [3, 2, 5],
            "row() % 7 > 0 and lag > 0": [3, 2, 5],
            "not (trial == 3 and lag == 0)": [3, 2, 5], "cue == 'a'": [3, 2, 5]}
    for (condition, shape), holes in itertools.product(cuts.items(), (False, True)):
        found = blocks(both_ways(f'derive -t power --where "{condition}"', holes))
        assert [len(values) for values in found.axes.values()] == shape, condition


def check_derive():
    for options in [
            "'db=10*log10(power/baseline)' 'gain=exact*reward' 'late=lag>0.1' 'k=trial*2'",
            "'tag=paste(cue,channel,status)' 'n=row()' 'c=cumsum(power)' --keep tag,n,c,power",
            "--by channel,frequency,lag 'a=previous(power)' 'b=previous(cue,2)' 'c=row()'",
            "--replace 'baseline=baseline+lag' 'power=trial' 'power=power+1' 'lag=lag>0'",
            "--rename site=channel --unit lag=s --drop frequency", "--sort cue,-trial 'n=row()'",
            "'k=-bird' --sort k", "--long 'v=power,baseline' --long 'w=exact,trial'",
            "--long 'v=power,baseline' --sort -trial --where 'lag>0'"]:
        for holes in False, True:
            assert has_axes(both_ways(f"derive -t power {options}", holes), "power"), options
    both_ways("derive -t power --sort -lag,power", True)
    both_ways("PECK_MEMORY_MB=0.001 derive -t power --sort -trial", True)
    dense = study()[0]
    for options, name in ("--replace lag=lag*1000", "lag"), ("ms=lag*1000 --drop lag", "ms"):
        axes = blocks(output(f"derive -t power {options}", dense)).axes
        assert list(axes)[2] == name and axes[name] == [-100, 0, 100, 200, 300], axes
    assert list(blocks(output("derive -t power --rename t=lag", dense)).axes)[2] == "t"
    assert blocks(output("derive -t power r=power/baseline", dense))["r"].dtype == "float32"


def check_logarithms():
    """On floats they are computed another way, which must round to the same."""
    power = np.exp(np.random.default_rng(2).uniform(-100, 88, (2, 999))).astype("f4")
    power[0, :8] = [0, -1, np.nan, np.inf, 1, 10, 1000, 3e38]
    data = Writer("power").blocks({}, {"lag": range(999)}, {"power": power}).close()
    found = blocks(output("derive -t power 'a=10*log10(power)' 'b=log(power)' 'c=-log2(power)' "
                          "'d=floor(log10(power))' 'e=power*10'", data))
    with np.errstate(all="ignore"):
        x = power.astype(float)
        tens = np.log10(x)
        expected = np.float32([10 * tens, np.log(x), -np.log2(x), np.floor(tens), x * 10])
    expected[np.isinf(expected)] = np.nan
    np.testing.assert_allclose([found[name] for name in "abcde"], expected, 2 ** -23)


def check_join():
    for keys in "trial", "channel,frequency", "cue,lag":
        for memory in 256, 0.002:
            data = both_ways(f"summarize -t power --y power --stats mean --by {keys} | "
                             f"PECK_MEMORY_MB={memory} "
                             f"derive -t power --join summary --by {keys} z=power-power_mean", True)
            assert has_axes(data, "power")


def check_summarize():
    every = "--stats n,mean,sd,sem,sum,min,max"
    on_blocks = [f"--by {keys} {every}" for keys in (
        "channel,frequency,lag", "lag,cue,channel", "frequency", "channel,reward")] + [
        "--by cue,channel,frequency,lag --stats median,n",
        "--by lag --unit bird --stats median,sem",
        "--by cue,lag --unit channel", "--by channel --bin lag --width 0.2",
        "--by lag --bin trial --width 3 --unit bird", "--by lag,cue --long"]
    on_rows = ["--by status,lag", "--by cue,lag --stats cumsum,median,sem",
               "--by lag --accumulate bird", "--bin power --width 1", f"--by cue {every}", every]
    for options, holes in itertools.product(on_blocks + on_rows, (False, True)):
        y = "power" if "--bin power" in options else "power,baseline,exact,reward"
        command = f"PECK_MEMORY_MB=0.005 summarize -t power --y {y} {options}"
        ordered = not holes and "--bin trial" not in options
        data = both_ways(command, holes, "summary", ordered or "--bin power" in options)
        assert has_axes(data, "summary") == (options in on_blocks), options
    dense = study()[0]
    flat = attempt("derive -t power --sort lag | summarize -t power --y power --by lag", dense)
    assert b"no SEM unless --unit" in flat.stderr
    assert set(read(flat.stdout)["summary"]["power_sem"]) == {None}
    found = blocks(output("summarize -t power --y power --by channel,lag", dense))
    power = blocks(dense)["power"].astype(float)
    assert np.allclose(found["power_mean"][0], np.nanmean(power, (0, 2)), 1e-12)
    assert np.allclose(found["power_sd"][0], np.nanstd(power, (0, 2), ddof=1), 1e-12)


def check_large():
    """Blocks long enough for the vector paths, in a stream long enough to be spliced."""
    rng = np.random.default_rng(1)
    power = (1000 + rng.normal(size=(60, 5, 7, 1001))).astype("f4")
    power[rng.random(power.shape) < 1e-4] = np.nan
    power[:9, 2, 3] = np.nan
    axes = {name: range(size) for name, size in zip(AXES, power.shape[1:])}
    data = Writer("power").blocks({"cue": [0, 1] * 30}, axes, {"power": power}).close()
    stream = output("derive -t power | summarize -t power --y power --by cue,channel,frequency,lag",
                    data)
    assert np.array_equal(blocks(stream, "power")["power"], power, equal_nan=True)
    found, groups = blocks(stream), power.astype(float).reshape(30, 2, *power.shape[1:])
    assert np.array_equal(found["power_n"], np.isfinite(groups).sum(0))
    assert np.allclose(found["power_mean"], np.nanmean(groups, 0), 1e-13, 0)
    assert np.allclose(found["power_sd"], np.nanstd(groups, 0, ddof=1), 1e-12, 0)


def check_oversized():
    def declared(*sizes):
        axes = [{"name": f"a{a}", "unit": "", "values": [*range(n)]} for a, n in enumerate(sizes)]
        columns = [{"name": f"a{a}", "unit": "", "axis": a} for a in range(len(sizes))]
        return Writer("power").put("table", "power", axes=axes, columns=columns)

    # Two columns of 2048 x 2048 doubles are past 64 MiB.
    data = declared(2048, 2048).put("rows", "power", count=1, data=[None, None]).close()
    stream = output("derive -t power x=a0+a1 y=a0-a1 --keep a1,x,y | derive -t power "
                    "--where 'x == 4093'", data)
    assert read(stream)["power"] == {"a1": [2047, 2046], "x": [4093, 4093], "y": [-1, 1]}
    assert peck_stream.frames(stream)[1]["columns"][0]["was_axis"]
    output("frames --check", declared(4096, 4096).close())
    for sizes, cause in ([4096, 4097], "of 16777216"), ([2] * 9, "of 8"), ([0], "values"):
        assert cause in refusal("frames --check", declared(*sizes).close()), sizes
    many = declared(4096, 4096).put("rows", "power", count=5, data=[None, None]).close()
    assert "'count' is over the limit" in refusal("frames --check", many)


globals()[f"check_{sys.argv[1]}"]()
