"""Tables with axes. To a user each is its long table, which NumPy builds here as the reference."""
import itertools
import sys
from pathlib import Path

import numpy as np
import peck_stream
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


def sorted_rows(table):
    del table["file"]
    rows = sorted(zip(*table.values()), key=repr)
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


globals()[f"check_{sys.argv[1]}"]()
