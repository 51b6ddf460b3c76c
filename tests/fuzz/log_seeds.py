"""The seeds of workbooks, MATLAB tables and task logs. See seeds.py."""
import io
import json
import zipfile
from pathlib import Path

import numpy as np
from scipy.io import savemat

import task_logs
from seeds import PART_MARK, TWICE, target

CHOICES, REWARDS = [1, 2, 1], [1, 0, 0]


@target()
def workbook():
    """The parts, in the order of logs.c."""
    rows = ('<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>b</t></is></c></row>'
            '<row r="3"><c r="A3" s="1"><v>45000.5</v></c><c r="B3" t="b"><v>1</v></c></row>'
            '<row><c t="str"><f>A1</f><v>_x000D_</v></c><c t="d"><v>2024-01-02T03:00</v></c></row>'
            '<row><c r="B5"><v>2</v></c></row><mergeCell ref="A4:A5"/>')
    styles = ('<numFmt numFmtId="164" formatCode="[h]:mm\\-&quot;d&quot;"/>'
              '<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs>')
    book = io.BytesIO()
    task_logs.workbook(book, rows, "<si><r><t>a</t></r><rPh><t>x</t></rPh></si>", styles,
                       '<x:workbookPr date1904="1"/>')
    with zipfile.ZipFile(book) as package:
        yield PART_MARK.join(map(package.read, package.namelist()))


@target("a.json")
def json_list():
    rows = [{"key": "f", "html": '{"]', "rt": 1.5}, {"key": None, "list": [{"a": 1}]}]
    for indent in None, 1:
        Path("a.json").write_text(json.dumps(rows, indent=indent))
        yield from (0, TWICE)


@target()
def medpc():
    """The file, --variables and --events."""
    text = (task_logs.medpc_session("R1", A=3, C=CHOICES + [0] * 4, R=REWARDS) + "\\ a note\r\n" +
            task_logs.medpc_session(7, 1, E=[0.1, 12.62, -987.987]))
    for variables, events in (b"", b""), (b"C/2,R(1),A,box", b""), (b"A", b"E"):
        yield PART_MARK.join([text.encode(), variables, events])


@target("a.txt")
def pycontrol():
    for spell in json.dumps, repr:
        task_logs.pycontrol("a.txt", CHOICES, REWARDS, spell=spell)
        Path("a.txt").write_text(Path("a.txt").read_text() + "P 9000 a b\nV -1 n 2\n! fault")
        yield from (0, TWICE)


@target()
def level5():
    """What follows the header."""
    rat = {"name": "é", "choice": np.int16(CHOICES), "paid": np.bool_(REWARDS)}
    for variables in ({"rats": task_logs.structures(rat, rat), "z": 1j, "none": []},
                      {"x": task_logs.cells(CHOICES, [0.5]), "y": np.float32([[1, 2], [3, 4]])},
                      task_logs.bpod(CHOICES[:2], REWARDS[:2])):
        for packed in False, True:
            file = io.BytesIO()
            savemat(file, variables, do_compression=packed)
            yield file.getvalue()[128:]
    yield task_logs.matlab_object(b"when", b"datetime")


@target()
def matlab():
    """Nodes of five bytes, as logs.c reads them: kind, name, rows, columns and value."""
    def node(kind, name=0, rows=1, columns=1, *inner):
        return bytes([kind, name, rows, columns, 1]) + b"".join(inner)

    number, text, cell, structure = range(4)
    raw, trial, states, events, starts, a, b = range(7)
    vector = node(number, a, 1, 3)
    rat = node(structure, a, 1, 1, bytes([2]), vector, node(text, b, 1, 2))
    yield node(cell, a, 1, 2, rat, rat) + node(number, b, 2, 1)
    yield node(cell, a, 2, 2, *[vector] * 4) + node(cell, b, 2, 2, *[vector] * 4)

    def record(name, *fields):
        return node(structure, name, 1, 1, bytes([len(fields)]), *fields)

    one = record(a, record(states, node(number, a, 2, 2)), record(events, node(number, b)))
    yield record(a, record(raw, node(cell, trial, 1, 2, one, one)), node(number, starts, 1, 2),
                 vector)
