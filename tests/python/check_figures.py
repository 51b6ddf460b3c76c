"""Looks at what plot-export draws: `check_figures.py CHECK`."""
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import peck_stream

RANDOM = np.random.default_rng(3)
SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = ["it's \"so\"", "`touch ran`", "$(touch ran)", "<script>x()</script>", "a_b^c @d {/e}",
           "=1+1", "100%s %n", "&amp; &#x41;", "\\U+0041 \\n \\", "'; !touch ran #", "x\nEND\ny",
           "</svg></main>", "]]> <!--", "\x1b[2J\x07", "Größe µV", '\\" # "1', "脳" * 28]


def stream(**columns):
    return peck_stream.Writer("trials").rows(columns).close()


def export(data, *arguments):
    done = subprocess.run(["plot-export", *arguments], input=data, check=True, capture_output=True)
    assert not done.stderr, done.stderr
    return done.stdout.decode()


def blocks(data, options):
    """The numbers in each data block of the figure's script."""
    script = export(data, "--format", "gp", *options.split())
    return [np.loadtxt(text.splitlines(), ndmin=2)
            for text in re.findall(r"<< END\n(.*?)^END$", script, re.S | re.M)]


def words(svg):
    """The pieces of text in an image, without the joiners that keep gnuplot from reading codes."""
    root = ElementTree.fromstring(svg)
    assert not root.findall(f".//{SVG}script")
    return ["".join(text.itertext()).strip().replace("\u2060", "")
            for text in root.iter(f"{SVG}text")]


def drawn_words(data, options):
    return words(export(data, "--format", "svg", *options.split()))


def shown(text):
    return re.sub(r"[\x00-\x1f]", " ", text).strip()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.images, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        for name, value in attributes:
            if name in ("src", "href"):
                assert value.startswith("data:image/svg+xml,"), value
                self.images.append(unquote(value.split(",", 1)[1]))

    def handle_data(self, data):
        self.text += data


def check_lines():
    data = stream(x=[2, 1, 1, 2], g=list("aabb"), y=[5, 4, 7, 8], e=[1, 0.5, 2, 3])
    first, second = blocks(data, "--x x --y y --error e --by g")
    assert_array_equal(first, [[1, 4, 3.5, 4.5], [2, 5, 4, 6]])
    assert_array_equal(second, [[1, 7, 5, 9], [2, 8, 5, 11]])
    assert_array_equal(blocks(data, "--x x --y y --by g --order b")[0], second[:, :2])
    assert len(blocks(data, "--x x --y y,e --panel g --separate")) == 4
    broken = export(stream(y=[1, 2, None, 4, 5]), "--y", "y", "--format", "gp")
    assert "1 1\n2 2\n\n4 4\n5 5\n" in broken


def check_fit():
    x = RANDOM.normal(1e6, 1, 200)
    y = 2 * (x - 1e6) + RANDOM.normal(0, 2, 200)
    data, options = stream(x=x, y=y), "--plot scatter --x x --y y --fit"
    points, line = blocks(data, options)
    assert_array_equal(points, np.column_stack([x, y]))
    assert_allclose(line[:, 1], np.polyval(np.polyfit(x - 1e6, y, 1), line[:, 0] - 1e6), atol=1e-6)
    assert f"R² = {np.corrcoef(x, y)[0, 1] ** 2:.2f}" in drawn_words(data, options)


def check_cloud():
    x, y = RANDOM.normal(0, 1, (2, 100_000)) + [[0], [1]]
    x[-1], y[-1] = 30, -20
    points, line = blocks(stream(x=x, y=y), "--plot scatter --x x --y y --fit")
    assert len(points) < 10_000 and list(points[-1]) == [30, -20]
    assert_allclose(line[:, 1], np.polyval(np.polyfit(x, y, 1), line[:, 0]))


def check_bars():
    data = stream(x=list("abcde"), u=[1, 2, 3, 4, 5], v=[2] * 5, p=[0.2, 0.04, 0.002, 1e-5, None])
    options = "--plot bar --x x --y u,v --stars p"
    left, right = blocks(data, options)
    assert_allclose((left[:, 0] + right[:, 0]) / 2, range(5), atol=1e-12)
    assert (left[:, 0] < right[:, 0]).all() and list(left[:, 1]) == [1, 2, 3, 4, 5]
    stars = [word for word in drawn_words(data, options) if re.fullmatch(r"ns|\*+", word)]
    assert stars == ["ns", "*", "**", "****"]


def check_heat():
    options = "--plot heat --x x --y y --z z"
    cells, = blocks(stream(x=[0, 1, 3], y=[5, 5, 5], z=[7, 8, 9]), options)
    assert_array_equal(cells[:, [2, 3, 6]], [[-0.5, 0.5, 7], [0.5, 2, 8], [2, 4, 9]])
    x, y = np.mgrid[:60, :50].reshape(2, -1)
    order = RANDOM.permutation(x.size)[1:]
    picture, = blocks(stream(x=x[order], y=y[order], z=(x * 100 + y)[order]), options)
    assert_array_equal(picture[order], np.column_stack([x, y, x * 100 + y])[order])
    assert np.isnan(picture[:, 2]).sum() == 1


def with_axes(own, axes, **measures):
    return peck_stream.Writer("result").blocks(own, axes, measures, "result").close()


def check_outlines():
    cluster = np.full((1, 30, 40), np.nan)
    cluster[0, 5:8, 10:14], cluster[0, 5:8, 14:16], cluster[0, 20, 0] = 1, 2, 3
    p = np.select([cluster < 3, cluster == 3], [0.01, 0.06], 1)
    data = with_axes({}, {"frequency": range(30), "lag": range(40)}, r=RANDOM.random(p.shape),
                     p_corrected=p, cluster=cluster)
    for stars in "", "--stars", "--stars p_corrected":
        _, sides = blocks(data, f"--plot heat {stars} --z r")
        assert np.sum(sides[:, 2:]) == 2 * (3 + 4) + 2 * (3 + 2)
        assert set(sides[sides[:, 2] == 0, 0]) == {9.5, 13.5, 15.5}
        assert set(sides[sides[:, 3] == 0, 1]) == {4.5, 7.5}
    assert len(blocks(data, "--plot heat --z r --stars -")) == 1


def check_passing():
    p = np.ones((2, 11))
    p[0, 2:5], p[0, 9:], p[1, 6] = 0.01, 0.04, 0.05
    data = with_axes({"g": ["a", "b"]}, {"lag": range(11)}, d=RANDOM.random(p.shape), p_corrected=p)
    script = export(data, *"--x lag --y d --by g --x-range 0,10 --format gp".split())
    bars = np.array(re.findall(r"graph (\S+),(\S+) to graph (\S+),\S+ nohead linewidth 2", script),
                    float)
    assert_allclose(bars[:, [0, 2]], [[0.15, 0.45], [0.85, 1], [0.55, 0.65]])
    assert bars[0, 1] == bars[1, 1] > bars[2, 1] and "*" not in script


def check_evoked():
    values = RANDOM.normal(size=(10, 2, 30)).astype("f4")
    axes = {"channel": ["Cz", "Pz"], "lag": range(30)}
    epochs = with_axes({"cue": list("ab" * 5)}, axes, v=values)
    data = peck_stream.output("summarize -t result --y v --by cue,channel,lag", epochs)
    drawn = blocks(data, "--plot evoked")
    assert len(drawn) == 4
    for series, (channel, cue) in zip(drawn, np.ndindex(2, 2)):
        trials = values[cue::2, channel].astype(float)
        assert_allclose(series[:, 1], trials.mean(0))
        assert_allclose(series[:, 3] - series[:, 1], trials.std(0, ddof=1) / 5 ** 0.5)
    means = blocks(data, "--plot heat")
    assert len(means) == 2
    assert_allclose(means[1][:, 6], values[1::2].mean(0, float).T.ravel())
    assert {"Cz", "Pz", "a", "b"} <= set(drawn_words(data, "--plot evoked"))


def check_trials():
    rt, values = [0.7, 0.2, None, 0.7, 0.4], RANDOM.normal(size=(5, 40)).astype("f4")
    data = with_axes({"rt": rt}, {"lag": range(40)}, v=values)
    for options, order in ("--y rt", [1, 4, 0, 3]), ("", range(5)):
        cells, = blocks(data, f"--plot trials {options}")
        assert_array_equal(cells[:, 6].reshape(40, -1).T, values[order])
    assert {"0.2", "0.4", "0.7", "trials, by rt"} <= set(drawn_words(data, "--plot trials --y rt"))


def check_pairs():
    values = RANDOM.random((1, 3, 30))
    data = with_axes({}, {"pair": ["A:B", "A:C", "B:C"], "frequency": range(30)}, plv=values)
    spectra = blocks(data, "--plot spectrum --y plv")
    assert_array_equal([series[:, 1] for series in spectra], values[0])
    cells, = blocks(data, "--plot pairs --where frequency==4")
    assert_array_equal(cells[:, [0, 1, 6]].T, [[0, 1, 1], [0, 0, 1], values[0, :, 4]])
    assert len(blocks(data, "--plot pairs --where frequency<4")) == 4


def check_comodulogram():
    pac = RANDOM.random((1, 2, 2, 3))
    axes = {"pair": ["A:A", "A:B"], "phase_frequency": [4, 8], "amplitude_frequency": [40, 60, 80]}
    panels = blocks(with_axes({}, axes, pac=pac), "--plot comodulogram")
    assert_array_equal([cells[:, 6] for cells in panels], pac.reshape(2, 6))
    assert_array_equal(panels[0][1, :2], [4, 60])


def check_spikes():
    samples = RANDOM.normal(0, 1, (1_000_000, 1)).astype("float32")
    samples[[123_457, 700_001, 5], 0] = 50, -70, np.nan
    signal = peck_stream.Writer().stretch(samples, 1000.0, block=7001).close()
    table = stream(time=np.arange(100_000, 800_000, 7) / 1000, ch1=samples[100_000:800_000:7, 0])
    for data in signal, table:
        line, = blocks(data, "--plot line --y ch1")
        assert len(line) < 5000 and line[:, 1].max() == 50
        assert abs(line[line[:, 1].argmax(), 0] - 123.457) < 1
    assert blocks(signal, "--plot line")[0][:, 1].min() == -70
    detail, = blocks(signal, "--plot line --x-range 700,700.5")
    assert_array_equal(detail[detail[:, 0] >= 700][:500, 1], samples[700_000:700_500, 0])
    latest, = blocks(signal, "--plot line --last 0.4995")
    assert_array_equal(latest[:, 1], samples[-500:, 0])


def check_traces():
    wave = np.sin(np.arange(1000) * np.pi / 50)[:, None] * [100, 50, 100] + [0, 4000, -7]
    data = peck_stream.Writer().stretch(wave, 100.0).close()
    traces = blocks(data, "--plot trace")
    assert_allclose([trace[:, 1].mean() for trace in traces], [0, 1, 2], atol=1e-9)
    assert_allclose([np.ptp(trace[:, 1]) for trace in traces], [1, 0.5, 1])
    assert {"ch1", "ch3", "100 µV", "time (s)"} <= set(drawn_words(data, "--plot trace"))


def check_awkward():
    for text in AWKWARD:
        data = stream(**{"x": [text, "b"], "g": [text, text], "y": [1, 2]})
        export(data, "--plot", "bar", "--x", "x", "--y", "y", "--by", "g", "--panel", "g",
               "--stars", "g", "--title", text, "--y-label", text, "--caption", text,
               "-o", "f.svg", "-o", "f.pdf", "-o", "f.txt")
        svg = Path("f.svg").read_text()
        # A category, a legend, a panel, two stars, a title and a label.
        assert words(svg).count(shown(text)) == 7, (text, words(svg))
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", Path("f.txt").read_text())
        printed = subprocess.check_output(["pdftotext", "f.pdf", "-"], text=True)
        assert re.sub(r"\s|脳", "", shown(text)) in re.sub(r"[\s\u2060]", "", printed), text

        export(stream(**{text: [text]}), "--title", text, "--caption", text, "-o", "t.html")
        page = Page(export(b"", "--title", text, "--format", "html", "f.svg", "t.html"))
        assert "script" not in page.tags and page.tags.count("figure") == 2
        assert page.text.count(shown(text)) >= 7, text
        assert words(page.images[0]).count(shown(text)) == 7
        assert not Path("ran").exists()
    words(export(stream(y=[1]), "--y", "y", "--title", b"\xff\xc3", "--format", "svg"))


def check_report():
    peck_stream.output("simulate bandit --seed 7 | summarize --y reward --by session |"
                       " plot-export --y reward_mean --caption 'First.' -o 'a b.svg' -o a.html")
    table = stream(p=[0.123456, 0.5, 1.23e-9], who=["me", None, "you"])
    export(table, "--caption", "Second.", "-o", "b.html")
    export(b"", "--title", "Part", "-o", "part.html", "b.html", "a.html")
    page = Page(export(b"", "--title", "Whole", "--format", "html", "a b.svg", "part.html"))
    assert len(page.images) == 2 and page.tags.count("main") == 1
    assert re.search(r"Whole.*First\..*simulate bandit --seed 7 \|\n  summarize --y reward --by "
                     r"session \|\n  plot-export .*Part.*Second\..*0\.1235me\n0\.5000\n1\.2e-09you"
                     r".*First\.",
                     page.text, re.S)


if __name__ == "__main__":
    globals()[f"check_{sys.argv[1]}"]()
