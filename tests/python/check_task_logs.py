"""Checks of acquire on workbooks and task logs: `check_task_logs.py NAME` runs one here."""
import datetime
import json
import os
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np

import live_common
import task_logs as make
from events_common import attempt
from peck_stream import read, run
from task_logs import cells, structures


def table(command, name="trials"):
    """Of a command that succeeds in silence."""
    done = attempt(command, b"")
    assert done.returncode == 0 and not done.stderr, done.stderr
    return read(done.stdout)[name]


def warned(command, words):
    done = attempt(command, b"")
    assert done.returncode == 0 and words in done.stderr.decode(), done.stderr
    return read(done.stdout)


def refused(command, words):
    done = attempt(command, b"")
    assert done.returncode in (1, 2) and done.stderr.count(b"\n") == 1, done.stderr
    assert words in done.stderr.decode(), done.stderr


def save_sheets(path, **sheets):
    import openpyxl
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)


def sheets():
    trials = [["Study 4"], [], ["side", "rt", "won"], [None, "(s)"], ["left", 0.5, True], [],
              [None, None, False], ["Zoé", "NA"], ["Total", 0.5]]
    long = [["n", "x"]] + [[n, n / 7] for n in range(3000)]
    save_sheets("a.xlsx", notes=[["Read me"], ["by hand"]], empty=[], hidden=[["x"], [1]],
                trials=trials, long=long)
    expected = {"side": ["left", None, "Zoé"], "rt": [0.5, None, None], "won": [1, 0, None]}
    assert warned("acquire a.xlsx", "notes, trials, long, only 'trials'")["trials"] == expected
    assert warned("cat a.xlsx | acquire --sheet TRIALS", "line 9 on")["trials"] == expected
    assert table("acquire a.xlsx --sheet 3") == {"x": [1]}
    assert np.allclose(table("acquire a.xlsx --sheet long")["x"], np.arange(3000) / 7, 1e-15, 0)
    refused("acquire a.xlsx --sheet other", "it has notes, empty, hidden, trials, long")
    refused("acquire a.xlsx --sheet empty", "no header and no rows")
    refused("acquire --follow a.xlsx", "cannot be read live")
    moment = datetime.datetime(2024, 2, 29, 13, 4, 5, 250000)
    save_sheets("b.xlsx", one=[["day", "at", "hour", "span"], [
        moment.date(), moment, datetime.time(9, 5), datetime.timedelta(hours=30, seconds=1)]])
    assert table("acquire b.xlsx") == {"day": ["2024-02-29"], "at": ["2024-02-29 13:04:05.250"],
                                       "hour": ["09:05:00"], "span": ["30:00:01"]}
    save_sheets("b.xlsx", one=[[], [None, "rt"], [None, "0,5"], [None, 1.25], [None, "1.234,5"],
                               [None, "2.000"]])
    assert table("acquire b.xlsx") == {"rt": [0.5, 1.25, 1234.5, 2000]}
    import openpyxl
    book = openpyxl.Workbook()
    for row in (["rat", "day", "rt"], [None, None, "(s)"], ["A", 1, 1], [None, None, 2],
                [None, 2, 3], ["B", None, 4], [None, None, 5], [None, 1, 6]):
        book.active.append(row)
    for merged in "A6:A7", "A1:A2", "A3:A5", "B3:B4":
        book.active.merge_cells(merged)
    book.save("b.xlsx")
    assert table("acquire b.xlsx") == {"rat": ["A", "A", "A", "B", "B", None],
                                       "day": [1, 1, 2, None, None, 1], "rt": [1, 2, 3, 4, 5, 6]}
    warned("acquire b.xlsx | summarize --y rt --unit rat", "--unit is blank in 1 rows")
    save_sheets("c.xlsx", one=[["a", "b"], [1, "=A2+1"]])
    refused("acquire c.xlsx", "cell B2 has a formula without its result")


def sheet_markup():
    """What Excel writes, and openpyxl does not."""
    def column(*markup, **more):
        rows = "".join(f"<row>{cell}</row>" for cell in ('<c t="s"><v>0</v></c>', *markup))
        make.workbook("a.xlsx", rows, "<si><t>x</t></si>" + more.pop("strings", ""), **more)
        return "acquire a.xlsx --header 1"

    rich = "<si><r><t>le</t></r><r><t>ft_x000D__x005F_x0041_</t></r><rPh><t>ignored</t></rPh></si>"
    assert table(column(
        '<c t="s"><v>1</v></c>', '<c t="inlineStr"><is><t> a&amp;b </t></is></c>',
        "<c><f>1+1</f><v>2</v></c>", '<c t="str"><f>A1</f><v>x y</v></c>',
        '<c t="str"><f>""</f><v/></c>', '<c t="e"><f>NA()</f><v>#N/A</v></c>',
        '<c t="d"><v>2024-01-02T00:00:00</v></c>', "<c><v>3.1000000000000001</v></c>",
        strings=rich))["x"] == ["left\r_x0041_", "a&b", 2, "x y", None, "2024-01-02", 3.1]
    codes = "dd/mm/yyyy", "0.0&quot; days&quot;", "[Red]0.00\\s", "mm:ss.0", "General", "0.0E+00"
    styles = ("<numFmts>" + "".join(f'<numFmt numFmtId="{164 + at}" formatCode="{code}"/>'
                                    for at, code in enumerate(codes)) +
              '</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/>' +
              "".join(f'<xf numFmtId="{164 + at}"/>' for at in range(len(codes))) + "</cellXfs>")
    styled = [f'<c s="{at}"><v>1.5</v></c>' for at in range(len(codes) + 1)]
    assert table(column(*styled, styles=styles))["x"] == [
        1.5, "1900-01-01 12:00:00", 1.5, 1.5, "36:00:00", 1.5, 1.5]
    assert table(column(styled[1], styles=styles, settings='<x:workbookPr date1904="1"/>')) == {
        "x": ["1904-01-02 12:00:00"]}
    refused(column('<c t="s"><v>7</v></c>'), "cell A2 refers to a text that the file lacks")
    refused(column('<c r="B2"><v>1</v></c><c r="A2"><v>1</v></c>'), "cell A2 is out of place")
    refused(column("<c><v>1</c>"), "not well-formed XML")
    refused(column("<a>" * 100), "nested too deeply")
    refused(column(f'<c r="{"A" * 2000000}"/>'), "over 1 MiB")
    refused("head -c 300 a.xlsx | acquire", "damaged or cut short")
    packed = Path("a.xlsx").read_bytes()
    size = packed.rindex(b"PK\1\2") + 24  # of the last part, unpacked
    for claimed, words in (2**31, "over the limit of 1 GiB"), (100, "is damaged"):
        Path("b.xlsx").write_bytes(packed[:size] + struct.pack("<I", claimed) + packed[size + 4:])
        refused("acquire b.xlsx", words)
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.writestr("trials.csv", "a\n1\n")
    refused("acquire c.zip", "a zip archive, and no Excel workbook")


def matlab_elements():
    from scipy.io import savemat

    def saved(**variables):
        savemat("a.mat", variables, do_compression=True)
        return "acquire a.mat"

    expected = {"element": [1, 1, 2, 2, 2], "c": [1, 2, 2, 2, 1], "r": [0, 1, 1, 0, 0]}
    one, two = {"c": [1, 2], "r": [0, 1]}, {"c": [[2], [2], [1]], "r": [1, 0, 0]}
    assert table(saved(c=cells(one["c"], two["c"]), r=cells(one["r"], two["r"]))) == expected
    assert table(saved(study=cells(one, two))) == expected
    assert table(saved(study={"rats": structures(one, two)})) == expected
    matrices = cells([[1, 0], [2, 1]], [[2, 1], [2, 0], [1, 0]])
    assert table(saved(data=matrices) + " --columns c,r") == expected
    by_trial = [structures(*({"c": c, "r": r} for c, r in rows)) for rows in matrices[0]]
    assert table(saved(data=cells(*by_trial))) == expected
    assert table(saved(age=[30, 40], task="bandit", rats=structures(
        {"id": "R1", **one}, {"id": "R2", **two}))) == {
            **expected, "age": [30] * 2 + [40] * 3, "task": ["bandit"] * 5,
            "id": ["R1"] * 2 + ["R2"] * 3}
    assert table(saved(study=cells(one, [], two)))["element"] == [1, 1, 3, 3, 3]
    for nested in cells(cells(one, two), cells(two, one)), cells(one, two, two, one, shape=(2, 2)):
        found = table(saved(study=nested))
        assert found["element"] == [1] * 5 + [2] * 5
        assert found["element_2"] == [1, 1, 2, 2, 2, 1, 1, 1, 2, 2]
    refused(saved(c=cells([1, 2], [1, 2]), r=cells([0, 1], [0, 1, 1])), "r (1x3 in element 2 of 2)")
    assert table("acquire a.mat --variables r")["element"] == expected["element"]

    # Elements that are trials keep a row each.
    trials = [{"c": 1, "r": 0, "licks": [1, 2, 3]}, {"c": 2, "r": 1, "licks": [4, 5]}]
    for array in structures(*trials), cells(*trials):
        assert warned(saved(t=array), "left out: t.licks")["trials"] == one
        assert table("acquire a.mat --variables t.c,t.licks")["c"] == [1, 1, 1, 2, 2]
    refused(saved(n=2, c=np.ones((2, 3, 4)), r=np.ones((2, 3, 4))), "would be left out: c, r")


def matlab_objects():
    def compressed(variable):
        packed = zlib.compress(variable)
        return struct.pack("<II", 15, len(packed)) + packed

    choice = np.array([1.0, 2, 2])
    for pack in compressed, bytes:
        make.matlab_with_objects("a.mat", [
            make.matlab_object(b"rat", b"string"), make.matlab_array(b"choice", 6, 9, choice),
            make.matlab_structure(b"info", {b"day": make.matlab_object(b"", b"datetime"),
                                            b"won": make.matlab_array(b"", 6, 9, choice - 1)}),
            make.matlab_object(b"day", b"datetime")], pack)
        found = warned("acquire a.mat", "objects")["trials"]
        assert found == {"choice": [1, 2, 2], "won": [0, 1, 1]}
        make.matlab_with_objects("a.mat", [make.matlab_object(b"trials", b"table")], pack)
        refused("acquire a.mat", "writetable")
    make.matlab_73("b.mat", choice=[[1, 2], [2, 2, 1]], won=[[0, 1], [1, 0, 0]])
    assert warned("acquire b.mat", "objects")["trials"] == {
        "element": [1, 1, 2, 2, 2], "choice": [1, 2, 2, 2, 1], "won": [0, 1, 1, 0, 0]}


def matlab_storage():
    """MATLAB keeps whole numbers in the smallest type that holds them."""
    choice = make.matlab_array(b"choice", 6, 2, np.array([1, 200, 3], "u1"))
    lag = make.matlab_array(b"lag", 6, 3, np.array([-300, 0, 7], "<i2"))
    make.matlab_with_objects("a.mat", [choice, lag])
    assert table("acquire a.mat") == {"choice": [1, 200, 3], "lag": [-300, 0, 7]}
    make.matlab_with_objects("a.mat", [choice, lag.replace(b"\3\0\0\0\1", b"\4\0\0\0\1")])
    refused("acquire a.mat", "its variable 'lag' is damaged")
    assert table("acquire a.mat --variables choice") == {"choice": [1, 200, 3]}


def bpod():
    from scipy.io import savemat
    settings = structures(*({"GUI": {"volume": size}} for size in (3, 3, 4)))
    savemat("a.mat", make.bpod([1, 2, 1], [1, 0, 0], TrialTypes=np.arange(1, 5001) % 2,
                               TrialSettings=settings, Custom={"Rat": "R1", "Won": [1, 0]}))
    assert table("acquire a.mat") == {
        "trial": [1, 2, 3], "start_time": [1, 6, 11], "end_time": [2, 7, 12],
        "Wait_start_time": [1, 6, 11], "Wait_end_time": [1.5, 6.2, 11.5],
        "Left_start_time": [1.5, None, 11.5], "Left_end_time": [1.6, None, 11.6],
        "Right_start_time": [None, 6.5, None], "Right_end_time": [None, 6.6, None],
        "Reward_start_time": [1.6, None, None], "Reward_end_time": [1.7, None, None],
        "TrialTypes": [1, 0, 1], "volume": [3, 3, 4], "Rat": ["R1"] * 3, "Won": [1, 0, None]}
    events = list(zip(*table("acquire a.mat", "events").values()))
    assert events[7:13] == [(6, 2, 0, "trial"), (6, "Wait", 0.2, "state"),
                            (6.3, "Wait", 0.2, "state"), (6.5, "Port3In", 0, "event"),
                            (6.5, "Right", 0.1, "state"), (6.6, "Tup", 0, "event")]
    assert len(events) == 18
    assert table("acquire a.mat --variables SessionData.Custom.Won") == {"Won": [1, 0]}
    savemat("b.mat", make.bpod([2], [0], TrialTypes=np.arange(7, 5000)))
    assert table("acquire b.mat")["TrialTypes"] == [7]
    assert table("acquire --concat a.mat b.mat")["Right_start_time"] == [None, 6.5, None, 1.5]
    refused("acquire --follow a.mat", "cannot be read live")


def medpc():
    def saved(**variables):
        make.medpc("box", make.medpc_session(7, **variables))
        return "acquire box"

    choices, rewards = [1, 2, 1, 1, 2, 1], [1, 0, 1, 0, 0, 0]
    make.medpc("box", make.medpc_session("R1", A=6, C=choices, P=[30, 5], R=rewards),
               "\\ the lever stuck: see notes\r\n",
               make.medpc_session("R2", 1, A=2, C=[2, 2, -987.987, 0], P=[20, 5], R=[0, 1]))
    found = table("acquire box")
    assert (found["C"], found["R"]) == (choices + [2, 2], rewards + [0, 1])
    assert found["session"] == [1] * 6 + [2] * 2 and found["subject"] == ["R1"] * 6 + ["R2"] * 2
    assert found["A"] == [6] * 6 + [2] * 2 and found["P"][:3] == [30, 5, None]
    assert [found[name][0] for name in ("date", "started", "box", "program")] == [
        "01/02/24", "9:05:00", 2, "bandit"]
    picked = table("acquire box --variables 'subject,r,P(0)'")
    assert list(picked)[-2:] == ["R", "P_0"] and picked["P_0"] == [30] * 6 + [20] * 2
    refused("acquire box --variables Z", "its arrays are C, P, R, and its single values A")
    refused("acquire --follow box", "cannot be read live")
    refused("sed '/^     0:/d' box | acquire", "the index 5 does not follow")

    condensed = ("BOX:  1 SUBJECT:   E1 b EXPERIMENT: ONE GROUP:        2 MSN:    FR5 \n"
                 "START: 01/31/09  11:23:37  END: 02/01/09   7:25:18  \n"
                 "A:37.00000\nD:\n     0: 536.3000 1049.400 12364.60\n")
    Path("short").write_text("File: C:\\data\\x\n\n\n" + condensed + "\n\n" + condensed)
    found = table("acquire short")
    assert [values[3] for values in found.values()] == [
        2, "01/31/09", "02/01/09", "E1 b", "ONE", 2, 1, "11:23:37", "7:25:18", "FR5", 37, 536.3]
    assert table("acquire short --events D --tick 1", "events")["label"] == [3000, 4000, 6000] * 2
    Path("stripped").write_text("File: C:\\MED-PC IV\\x\n\n1\n31\n9\n37.000\n")
    refused("acquire stripped", "not in MED-PC's annotated format")

    # Arrays that were never sealed are saved at their declared size.
    for spare in 3, 500:
        found = table(saved(C=choices + [0] * spare, R=rewards + [0] * spare,
                            T=[1, 4, 9, 16, 0, 0] + [0] * spare))
        assert (found["C"], found["R"], found["T"]) == (choices, rewards, [1, 4, 9, 16, None, None])
    assert table(saved(C=[0, 1, 1, 0, 0, 0], R=rewards))["R"] == rewards
    records = np.c_[choices, rewards].ravel().tolist()
    found = table(saved(D=records + [0] * 100) + " --variables D/2")
    assert (found["D_0"], found["D_1"]) == (choices, rewards)

    events = table(saved(E=[0.1, 12.62, 12.005, 0, 0]) + " --events E --tick 0.1", "events")
    assert (events["time"], events["label"]) == ([0, 1.2, 1.2], [100, 620, 5])
    assert events["subject"] == [7] * 3
    refused("acquire box --events E", "needs --tick")
    make.medpc("box", *(make.medpc_session(rat, C=choices) for rat in ("3.1", "3.10")))
    refused("acquire box | summarize --by subject --y C", "has both 3.1 and 3.10")


def public_medpc():
    """The latencies that MedPCPy found in this file, from each trial's start to its response."""
    logs = Path(os.environ["PECK_DATA"], "logs")
    theirs = table(f"acquire {logs}/R1_LAT_COUNT_5.xlsx --sheet FullLists")
    for name, start, response in ("SS-Latencies", 300, 400), ("LL-Latencies", 100, 200):
        ours = run(f"acquire {logs}/R1_LAT_COUNT_5 --events H --tick 0.1 | trials --start "
                   f"'label == {start}' 'at = time when label == {response}' 2>&-")["trials"]
        assert np.allclose(np.subtract(ours["at"], ours["start_time"]), theirs[name])
    assert len(table(f"acquire {logs}/S1_RESP_DIST_8")["C"]) == 1691


def pycontrol():
    for spell in json.dumps, repr:
        make.pycontrol("a.txt", [1, 2], [1, 0], spell=spell)
        events = table("acquire a.txt", "events")
        assert events["time"] == [0, 1.2, 1.201, 3, 4.2] and events["subject"] == ["m1"] * 5
        assert events["label"] == ["choose", "left", "reward", "choose", "right"]
        assert events["source"] == ["state", "event", "state", "state", "event"]
    for end in r"\r", r"\r\n":
        assert table(f"sed -z 's/\\n/{end}/g' a.txt | acquire", "events") == events
    more = r"printf 'P 4300 T#:2 R#:1\nV -1 n 2\n! Traceback'"
    events = warned(f"(cat a.txt; {more}) | acquire", "a fault on line 17")["events"]
    assert list(zip(events["time"], events["label"], events["source"]))[5:] == [
        (4.3, "T#:2 R#:1", "print"), (4.3, "n 2", "variable"), (4.3, "Traceback", "error")]
    refused("(cat a.txt; echo D 5000 9) | acquire", "line 15: '9' is not the code")


def pycontrol_live():
    make.pycontrol("a.txt", [1], [0])
    live_common.append("a.txt", b"D 30")
    with live_common.acquire("--follow", "a.txt") as live:
        live.await_rows(2, "events")
        live_common.append("a.txt", b"00 1\nD 42")
        live.await_rows(3, "events")
        assert live.interrupt()["events"]["time"] == [0, 1.2, 3]


def sessions_workbook():
    save_sheets("sessions.xlsx", sessions=[["Birds of 2024"], [], ["Subject", "Trials"],
                                           ["A", "bird1.csv"], ["A", "bird2.csv"]])


def manual_files():
    """The files of peck-tables(7), which all hold the same trials as plain.csv."""
    from scipy.io import savemat
    choices, rewards = make.play(90, 1)
    rows = list(zip(choices, rewards))
    Path("plain.csv").write_text("choice,reward\n" + "".join(f"{c},{r}\n" for c, r in rows))
    save_sheets("study.xlsx", notes=[["by hand"]],
                trials=[["rat", "choice", "reward"]] + [["R1", *row] for row in rows])
    savemat("study.mat", {"choice": cells(choices), "reward": cells(rewards)})
    savemat("session.mat", make.bpod(choices, rewards))
    packed = [100 * trial + code for trial, (choice, reward) in enumerate(rows)
              for code in [0.1, 12.2 + choice / 10] + [13.5] * reward]
    make.medpc("box1", make.medpc_session("P1", C=choices + [0] * 11, E=packed,
                                          R=rewards + [0] * 11))
    make.pycontrol("m1.txt", choices, rewards)
    Path("p1.json").write_text(json.dumps(
        [{"trial_type": "instructions"}] +
        [{"trial_type": "bandit", "response": "fj"[c - 1], "reward": r} for c, r in rows],
        indent=2))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
