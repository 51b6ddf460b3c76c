"""Checks of trials on events whose trials are known: `check_trials.py NAME` runs one."""
import csv
import sys

import numpy as np

import peck_stream
from events_common import Live, attempt, refusal
from statistics_common import RNG, main

START, END, LICK, CUE = 1, 2, 9, 0x80
RULES = ("trials --start 'label == 1' 'cue = number(label) & 15 when number(label) & 0x80' "
         "'cue_time = time when number(label) & 0x80'")


def stream(events, columns=("time", "label"), batch=4096):
    writer = peck_stream.Writer()
    for first in range(0, len(events), batch):
        writer.rows(dict(zip(columns, zip(*events[first:first + batch]))), "events")
    return writer.close()


def outcome(command, events, **layout):
    """The table of trials, and the warnings."""
    done = attempt(command, stream(events, **layout))
    assert done.returncode == 0, done.stderr
    return peck_stream.read(done.stdout)["trials"], done.stderr.decode()


def lost_events():
    """Each trial loses its start, its cue, its end or nothing; never two markers in a row."""
    events, expected = [], []
    for trial in range(300):
        time, cue, licks = 10.0 * trial, int(RNG.integers(16)), int(RNG.integers(4))
        lost = RNG.choice(["start", "cue", "end", ""]) if trial % 2 else ""
        own = {"start": [(time, START)], "cue": [(time + 1, CUE | cue)],
               "other": [(time + 2, "a comment")] + [(time + 3 + i, LICK) for i in range(licks)],
               "end": [(time + 8, END)]}
        events += [event for part in own if part != lost for event in own[part]]
        expected.append((trial + 1, None if lost == "start" else time,
                         *((None, None) if lost == "cue" else (cue, time + 1)), licks,
                         f"no_{lost}" if lost else "ok"))
    for batch in (1, 13, 4096):
        table, warnings = outcome(f"{RULES} --end 'label == 2' 'licks = label == 9' --sum licks",
                                  events, batch=batch)
        assert list(zip(*table.values())) == expected
        assert "an end but no start" in warnings


def repeats():
    events = [(0, CUE | 7), (1, START), (2, CUE | 1), (3, CUE | 2), (4, START), (5, CUE | 3)]
    table, warnings = outcome(RULES, events)
    assert table["cue"] == [1, 3] and "'cue' kept its first value" in warnings
    table, warnings = outcome(f"{RULES} --last cue,cue_time", events)
    assert table["cue"] == [2, 3] and table["cue_time"] == [3, 5] and not warnings


def within():
    events = [(0, START), (3, CUE | 1), (4, END), (10, START), (12, CUE | 2), (12, END)]
    assert outcome(f"{RULES} --within 2", events)[0]["cue"] == [None, 2]
    table, _ = outcome(f"{RULES} --within 2 --end 'label == 2'", events)
    assert table["trials_status"] == ["no_end", "ok"]


def clocks():
    events = [(5, START, 1), (6, "note", None), (7, CUE | 1, 1), (8, START, 1),
              (0, CUE | 2, 2), (1, START, 2), (2, CUE | 3, 2)]
    table, _ = outcome(RULES, events, columns=("time", "label", "clock_id"))
    assert table["clock_id"] == [1, 1, 2] and table["cue"] == [1, None, 3]


def groups():
    events = [(5, START, "a"), (0, CUE | 9, "b"), (1, START, "b"), (2, CUE | 2, "b"),
              (3, START, "b"), (6, CUE | 1, "a")]
    columns = ("onset", "label", "file")
    rules = "trials --start 'label == 1' 'cue = label - 128 when label > 128'"
    table, _ = outcome(f"{rules} --by file", events, columns=columns, batch=1)
    assert list(zip(table["file"], table["trial"], table["cue"])) == [
        ("a", 1, 1), ("b", 1, 2), ("b", 2, None)]
    assert "row 2: time goes back" in refusal(rules, stream(events, columns))


def live():
    rig = Live("trials", "--start", "label == 1", "--within", "5", "peck = time when label == 3")
    for time, label, written in [(0, 1, 0), (1, 3, 1), (10, 1, 1), (11, 1, 2), (12, 7, 2)]:
        rig.writer.rows({"time": [time], "label": [label]}, "events")
        assert rig.settle() == written
    for time, written in [(15.0, 2), (16.5, 3)]:
        rig.writer.put("mark", "events", clock=1, time=time)
        assert rig.settle() == written
    rig.close()


def cavanagh():
    """The example's fits on stdin, against a likelihood from the files' own event codes."""
    fits = list(csv.DictReader(sys.stdin))
    assert len(fits) == len(sys.argv[2:]) > 0
    for fit, path in zip(fits, sys.argv[2:]):
        rates = float(fit["alpha_neg"]), float(fit["alpha_pos"])
        q, nll, count = dict.fromkeys("XYZ", 0.0), 0.0, 0
        with open(path) as file:
            for event in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                code = event["value"].replace(" ", "")
                if event["trial_type"].startswith("Stimulus"):
                    left, right, up = event["trial_type"][-5::2]
                elif code in ("S1", "S2", "S3"):
                    choice = {"S1": up, "S2": left, "S3": right}[code]
                elif code in ("S5", "S6"):
                    odds = {arm: np.exp(float(fit["beta"]) * q[arm]) for arm in q}
                    nll -= np.log(odds[choice] / sum(odds.values()))
                    error = (code == "S5") - q[choice]
                    q[choice] += rates[error > 0] * error
                    count += 1
        assert int(fit["n"]) == count
        np.testing.assert_allclose(float(fit["nll"]), nll, 1e-8)


main(globals())
