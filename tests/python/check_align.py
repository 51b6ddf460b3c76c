"""Checks of align on clocks whose relation is known: `check_align.py NAME` runs one."""
import numpy as np

import peck_stream
from events_common import Live, attempt, numbers, refusal
from statistics_common import RNG, main

ALIGN = "align --pulse pulse --times outcome"


class Session:
    """Pulses at the true times `sent`, as a task computer and a recording logged them."""

    def __init__(self, sent, ppm=100, lost=0.05, extra=0.0, jitter=0.0005, offset=1234.5):
        count = len(sent)
        self.outcome = sent + 1
        pulse = offset + sent * (1 + ppm * 1e-6) + RNG.normal(0, jitter, count)
        self.table = {"pulse": np.where(RNG.random(count) < lost, np.nan, pulse),
                      "outcome": offset + self.outcome * (1 + ppm * 1e-6)}
        self.arrived = RNG.random(count) >= lost
        self.sent = sent
        strays = RNG.uniform(sent[0], sent[-1], int(extra * count))
        self.recorded = np.sort(np.r_[sent[self.arrived], strays])

    def row(self, index):
        return {name: cells[[index]] for name, cells in self.table.items()}

    def stream(self):
        return peck_stream.Writer().rows(self.table).rows({"time": self.recorded}, "events").close()

    def error(self, options=""):
        """How far each aligned time is from the truth."""
        table = peck_stream.run(f"{ALIGN} {options}", self.stream())["trials"]
        return abs(numbers(table["outcome_aligned"]) - self.outcome)


def irregular(count, shortest=4.0, longest=9.0):
    return np.cumsum(RNG.uniform(shortest, longest, count))


def recovery():
    worst = 0
    for seed in range(200):
        session = Session(irregular([40, 200, 1000, 3000][seed % 4]), ppm=RNG.choice([-100, 100]),
                          offset=RNG.choice([-500, 0, 1.8e9]))
        worst = max(worst, session.error().max())
    print(f"worst error {1e3 * worst:.3f} ms")
    assert worst < 1e-3


def hardship():
    frames = np.cumsum(RNG.integers(300, 330, 400)) / 60
    for _ in range(10):
        for session in (Session(irregular(400), extra=3), Session(irregular(400), lost=0.2),
                        Session(irregular(400), ppm=900), Session(irregular(400, 5, 5.2)),
                        Session(irregular(4000, 0.1, 0.4)), Session(frames)):
            assert session.error().max() < 1e-3


def partial_overlap():
    for kept in (np.s_[300:], np.s_[:60], np.s_[200:240], np.r_[:100, 300:400]):
        session = Session(irregular(500), jitter=0)
        session.recorded = session.recorded[kept]
        assert session.error().max() < 1e-6
    session = Session(irregular(500), jitter=0)
    session.table["pulse"][:300] = np.nan
    session.recorded = session.recorded[:340]
    assert session.error().max() < 1e-6


def least_squares():
    session = Session(irregular(300))
    result = peck_stream.run(ALIGN, session.stream())
    table, fit = result["trials"], {name: cell for name, (cell,) in result["offsets"].items()}
    pulse = session.table["pulse"]
    paired = np.isfinite(pulse) & session.arrived
    x, y = pulse[paired], session.sent[paired]
    line = np.polyfit(x - x[0], y - x, 1)
    residual = y - x - np.polyval(line, x - x[0])
    expected = {"clock_id": 1, "offset": line[1], "drift_ppm": 1e6 * line[0], "first_pulse": x[0],
                "last_pulse": x[-1], "n_table": np.isfinite(pulse).sum(),
                "n_recording": session.arrived.sum(), "n_matched": len(x),
                "residual_rms": residual.std(), "residual_max": abs(residual).max()}
    np.testing.assert_allclose([fit[name] for name in expected], list(expected.values()), 1e-7)
    np.testing.assert_allclose(numbers(table["sync_residual"])[paired], residual, atol=1e-9)
    assert table["align_status"] == ["ok" if good else "no_pulse" for good in paired]
    assert table["outcome"] == session.table["outcome"].tolist()


def ambiguous():
    for count in (5, 8, 50, 1000, 20000):
        for lost in (0, 0.05 * (count > 8)):
            even = Session(np.arange(count) * 2.0, lost=lost)
            assert "ambiguous" in refusal(ALIGN, even.stream()), count
    pattern = Session(np.cumsum(np.tile([1.0, 2.5, 1.7], 100)))
    assert "ambiguous" in refusal(ALIGN, pattern.stream())
    assert "ambiguous" in refusal(f"{ALIGN} --running", pattern.stream())
    edges = Session(irregular(100))
    edges.recorded = np.sort(np.r_[edges.recorded, edges.recorded + 0.1])
    assert "ambiguous" in refusal(ALIGN, edges.stream())


def unrelated():
    for seed in range(200):
        count, longest = [6, 10, 30, 300, 2000][seed % 5], [4.3, 5, 9, 20][seed % 4]
        session = Session(irregular(count, 4, longest), lost=0)
        session.recorded = irregular(count * [1, 1, 10][seed % 3], 4, longest)
        for options in ("", "--running"):
            done = attempt(f"{ALIGN} {options}", session.stream())
            assert done.returncode == 1 and b"match" in done.stderr, (seed, options)


def poor():
    assert "residual" in refusal(ALIGN, Session(irregular(300), jitter=0.01).stream())
    assert Session(irregular(300), jitter=0.01).error("--tolerance 0.05").max() < 0.004
    for place in (20, 150, 270):
        jumped = Session(irregular(300))
        jumped.recorded[place:] += 0.25
        assert "if a clock jumped" in refusal(ALIGN, jumped.stream()), place
    milliseconds = Session(irregular(300))
    milliseconds.table["pulse"] *= 1000
    assert "in seconds" in refusal(ALIGN, milliseconds.stream())
    assert "each needs 5" in refusal(ALIGN, Session(irregular(4)).stream())


def clocks():
    """Two recordings: rows that know their clocks, and then rows that do not."""
    session = Session(irregular(200), lost=0, jitter=0)
    clock = np.repeat([1, 2], 100)
    shift = np.where(clock == 2, session.sent[100] - 3, 0)
    events = {"time": session.sent - shift, "clock_id": clock}
    for known in (clock, [None] * 200):
        data = (peck_stream.Writer().rows({**session.table, "clock_id": known})
                .rows(events, "events").close())
        table = peck_stream.run(ALIGN, data)["trials"]
        assert table["clock_id"] == clock.tolist()
        np.testing.assert_allclose(table["outcome_aligned"], session.outcome - shift, atol=1e-8)
    assert "more than one clock" in refusal(f"{ALIGN} --running", data)


def restarted_task():
    session = Session(irregular(200))
    for cells in session.table.values():
        cells[120:] -= 777
    session.table["part"] = np.arange(200) // 120
    assert session.error("--by part").max() < 1e-3


def applying():
    session = Session(irregular(100))
    fitted = peck_stream.run(ALIGN, session.stream())
    by_hand = {"offset": [2.5]}
    for offsets, expected in [(fitted["offsets"], fitted["trials"]["outcome_aligned"]),
                              (by_hand, (session.table["outcome"] + 2.5).tolist())]:
        data = peck_stream.Writer().rows(session.table).rows(offsets, "saved").close()
        table = peck_stream.run("align --offsets saved --times outcome", data)["trials"]
        assert table["outcome_aligned"] == expected
    data = peck_stream.Writer().rows(session.table).rows({"offset": [1, 2]}, "saved").close()
    assert "same clock" in refusal("align --offsets saved --times outcome", data)


def running():
    for _ in range(20):
        session = Session(irregular(300), extra=0.3)
        error = session.error("--running")
        assert error.max() < 3e-3 and error[50:].max() < 1e-3
    late = Session(irregular(300), jitter=0)
    late.recorded = late.recorded[60:]
    assert late.error("--running").max() < 1e-6


def running_order():
    """However the two tables interleave, the rows are the same."""
    session = Session(irregular(120), extra=0.5)
    session.recorded[-30:] += 0.3
    expected = peck_stream.run(f"{ALIGN} --running", session.stream())
    assert expected["trials"]["align_status"][-1] == "lost"
    assert expected["trials"]["outcome_aligned"][-1] is None
    for lag in (-40, -1, 0.001, 3, 40):
        writer = peck_stream.Writer()
        arrivals = [(time + lag, "trials", session.row(i)) for i, time in enumerate(session.sent)]
        arrivals += [(time, "events", {"time": [time]}) for time in session.recorded]
        for _, name, row in sorted(arrivals, key=lambda arrival: arrival[0]):
            writer.rows(row, name)
        assert peck_stream.run(f"{ALIGN} --running", writer.close()) == expected


def live():
    session = Session(irregular(20), lost=0)
    rig = Live(*ALIGN.split(), "--running")
    for row, time in enumerate(session.sent):
        rig.writer.rows({"time": [time]}, "events").put("mark", "events", clock=1, time=time + 1)
        rig.writer.rows(session.row(row))
        written = rig.settle()
        assert written == row + 1 or (written == 0 and row < 11)
    rig.close()


def signal_held():
    session = Session(irregular(30))
    samples = RNG.integers(-99, 99, (20000, 2)).astype("int16")
    writer = peck_stream.Writer().rows(session.table)
    writer.stretch(samples, 100).stretch(samples, 100, origin=300)
    data = writer.rows({"time": session.recorded}, "events").close()
    found = peck_stream.frames(peck_stream.output(ALIGN, data))
    assert [frame for frame in found if frame.get("stream") == "signal"] == [
        frame for frame in peck_stream.frames(data) if frame.get("stream") == "signal"]
    order = [(frame.get("stream"), frame["type"]) for frame in found]
    assert order.index(("trials", "end")) < order.index(("signal", "samples"))
    assert "set TMPDIR" in refusal(f"TMPDIR=absent {ALIGN}", data)


main(globals())
