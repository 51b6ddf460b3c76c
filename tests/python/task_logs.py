"""Writers of task logs as rigs, spreadsheets and MATLAB save them."""
import json
import struct
import zipfile
from pathlib import Path

import numpy as np

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def play(count, seed):
    """The choices (1 or 2) and rewards of a bandit that a delta-rule learner plays."""
    random = np.random.default_rng(seed)
    values, choices, rewards = [0, 0], [], []
    for trial in range(count):
        arm = int(random.random() < 1 / (1 + np.exp(4 * (values[0] - values[1]))))
        won = int(random.random() < (0.8 if arm == trial // 30 % 2 else 0.2))
        values[arm] += 0.4 * (won - values[arm])
        choices.append(arm + 1)
        rewards.append(won)
    return choices, rewards


def cells(*items, shape=None):
    """A cell array for savemat."""
    array = np.empty(len(items), object)
    for index, item in enumerate(items):
        array[index] = item
    return array.reshape(shape or (1, -1))


def structures(*items):
    """A structure array for savemat, from dictionaries."""
    array = np.empty((1, len(items)), [(key, object) for key in items[0]])
    for index, item in enumerate(items):
        array[0, index] = tuple(item.values())
    return array


def matlab_element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def matlab_matrix(class_id, *parts):
    return matlab_element(14, matlab_element(6, struct.pack("<II", class_id, 0)) + b"".join(parts))


def matlab_array(name, class_id, kind, values):
    shape = matlab_element(5, struct.pack("<ii", len(values), 1))
    return matlab_matrix(class_id, shape, matlab_element(1, name),
                         matlab_element(kind, values.tobytes()))


def matlab_object(name, class_name):
    """An opaque variable, such as a string: a reference into the file's last block."""
    reference = matlab_array(b"", 13, 6, np.array([0xDD000000, 2, 1, 1, 1, 1], "<u4"))
    return matlab_matrix(17, *(matlab_element(1, text) for text in (name, b"MCOS", class_name)),
                         reference)


def matlab_structure(name, fields):
    names = b"".join(field.ljust(32, b"\0") for field in fields)
    return matlab_matrix(2, matlab_element(5, struct.pack("<ii", 1, 1)), matlab_element(1, name),
                         struct.pack("<HHi", 5, 4, 32), matlab_element(1, names), *fields.values())


def matlab_with_objects(path, variables, pack=lambda variable: variable):
    """A file of these packed variables, and of the nameless block that holds the objects."""
    body = b"".join(map(pack, variables))
    contents = b"\0\1IM" + np.random.default_rng(0).bytes(996)
    block = matlab_array(b"", 9, 2, np.frombuffer(contents, "u1"))
    Path(path).write_bytes(b"MATLAB 5.0 MAT-file".ljust(116) + struct.pack("<Q", 128 + len(body)) +
                           b"\0\1IM" + body + pack(block))


def matlab_73(path, **cell_arrays):
    """A file of version 7.3 with these cell arrays of vectors, and with a string."""
    import h5py

    def put(group, name, values, kind):
        dataset = group.create_dataset(name, data=values)
        dataset.attrs["MATLAB_class"] = np.array(kind, f"S{len(kind) + 1}")
        return dataset

    with h5py.File(path, "w", userblock_size=512) as file:
        store = file.create_group("#refs#")
        for name, vectors in cell_arrays.items():
            items = [[put(store, f"{name}{at}", np.array([vector], float), "double").ref]
                     for at, vector in enumerate(vectors)]
            put(file, name, np.array(items, h5py.ref_dtype), "cell")
        string = put(file, "rat", np.array([[0xDD000000, 2, 1, 1, 1, 1]], "u4"), "string")
        string.attrs["MATLAB_object_decode"] = np.int32(3)
        contents = put(store, "z", np.zeros((1, 8), "u1"), "uint8").ref
        put(file.create_group("#subsystem#"), "MCOS", np.array([[contents]], h5py.ref_dtype),
            "FileWrapper__")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\0\2IM")


def bpod(choices, rewards, **own):
    """SessionData of a task whose trials start 5 s apart. A trial goes from Wait to Left or Right,
    and then perhaps to Reward; the second trial goes back to Wait once."""
    never = [np.nan, np.nan]
    trials = []
    for index, (choice, reward) in enumerate(zip(choices, rewards)):
        states = {"Wait": [[0, 0.2], [0.3, 0.5]] if index == 1 else [0, 0.5], "Left": never,
                  "Right": never, "Reward": [0.6, 0.7] if reward else never}
        states[["Left", "Right"][choice - 1]] = [0.5, 0.6]
        events = {f"Port{2 * choice - 1}In": 0.5, "Tup": [0.6, 0.7] if reward else 0.6}
        trials.append({"States": states, "Events": events})
    starts = 1 + 5.0 * np.arange(len(trials))
    return {"SessionData": {
        "Info": {"SessionDate": "02-Jan-2024", "Firmware": {"StateMachine": 22}},
        "nTrials": len(trials), "RawEvents": {"Trial": cells(*trials)},
        "RawData": {"OriginalStateData": cells(*([1, 2] for _ in trials))},
        "TrialStartTimestamp": starts, "TrialEndTimestamp": starts + 1, **own}}


def medpc_session(subject, width=5, **variables):
    lines = ["", "Start Date: 01/02/24", "End Date: 01/02/24", f"Subject: {subject}",
             "Experiment: 0", "Group: 0", "Box: 2", "Start Time:  9:05:00", "End Time: 10:00:00",
             "MSN: bandit"]
    for letter, values in variables.items():
        if np.isscalar(values):
            lines.append(f"{letter}:{values:12.3f}")
            continue
        lines.append(f"{letter}:")
        lines += [f"{at:6}:" + "".join(f"{value:13.3f}" for value in values[at:at + width])
                  for at in range(0, len(values), width)]
    return "\r\n".join(lines) + "\r\n"


def medpc(path, *sessions):
    Path(path).write_text("File: C:\\MED-PC IV\\DATA\\!2024-01-02\r\n\r\n" + "\r\n".join(sessions))


def pycontrol(path, choices, rewards, subject="m1", spell=json.dumps):
    lines = ["I Experiment name  : reversal", "I Task name : bandit", f"I Subject ID : {subject}",
             "I Start date : 2024/01/02 09:05:00", "", "S " + spell({"choose": 1, "reward": 2}), "",
             "E " + spell({"left": 3, "right": 4}), ""]
    for trial, (choice, reward) in enumerate(zip(choices, rewards)):
        lines += [f"D {3000 * trial} 1", f"D {3000 * trial + 1200} {2 + choice}"]
        lines += [f"D {3000 * trial + 1201} 2"] * reward
    Path(path).write_text("\n".join(lines) + "\n")


def relations(*targets):
    return "<Relationships>" + "".join(
        f'<Relationship Id="r{index}" Type="{KINDS}/{kind}" Target="{target}"/>'
        for index, (kind, target) in enumerate(targets)) + "</Relationships>"


def workbook(path, rows, strings="", styles="", settings=""):
    """A workbook of one sheet, from the XML of its rows, shared strings and styles."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, text in {
            "_rels/.rels": relations(("officeDocument", "xl/workbook.xml")),
            "xl/_rels/workbook.xml.rels": relations(
                ("worksheet", "worksheets/one.xml"), ("sharedStrings", "/xl/strings.xml"),
                ("styles", "styles.xml")),
            "xl/workbook.xml": f'<x:workbook xmlns:x="{MAIN}" xmlns:r="{KINDS}">{settings}'
                               '<x:sheets><x:sheet name="one" r:id="r0"/></x:sheets></x:workbook>',
            "xl/strings.xml": f"<sst>{strings}</sst>",
            "xl/styles.xml": f"<styleSheet>{styles}</styleSheet>",
            "xl/worksheets/one.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }.items():
            package.writestr(name, text)
