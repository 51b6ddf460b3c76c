"""How often correlate and contrast give p <= 0.05: `calibrate_statistics.py [RUNS [SEED [PART]]]`.

Every run is a new world: the learner, the numbers and lengths of sessions, and the shape and size
of what power does for its own reasons are all drawn at random. Prints the table of
docs/error-rates.md, and fails if a rate misses its bound. The programs must be on PATH.
"""
import sys
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

import peck_stream

MOST_FALSE = 0.08
MOST_TRIALS = 1200


@dataclass
class Animal:
    session: np.ndarray
    place: np.ndarray
    through: np.ndarray  # the share of the session that has passed
    choice: np.ndarray
    reward: np.ndarray
    value: np.ndarray


def log_uniform(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def standard(series):
    return (series - series.mean()) / max(series.std(), 1e-9)


def sessions_of(rng, typical, spread, trials):
    """Each trial's session, place in it and share of it."""
    lengths = np.maximum(8, typical * rng.uniform(1 - spread, 1 + spread, trials)).astype(int)
    lengths = lengths[:max(1, np.searchsorted(lengths.cumsum(), trials, "right"))]
    session = np.repeat(np.arange(len(lengths)), lengths)[:MOST_TRIALS]
    place = np.arange(len(session)) - (lengths.cumsum() - lengths)[session]
    return session, place, place / lengths[session]


def cohorts(rng, count, size, sessions):
    """Yields lists of Q-learners. Each cohort has a task, and its animals differ a little."""
    layouts = []
    for _ in range(count):
        trials = rng.integers(300, 900)
        typical = trials / np.rint(log_uniform(rng, *sessions))
        spread, uneven = rng.choice([0, 0.2, 0.6]) * (typical < trials), rng.choice([0, 0.33])
        for _ in range(size):
            own = int(trials * rng.uniform(1 - uneven, 1 + uneven)) if size > 1 else trials
            layouts.append(sessions_of(rng, own if typical == trials else typical, spread, own))
    animals = np.arange(count * size)
    rate = np.repeat(log_uniform(rng, 0.02, 0.5, count), size)
    rate *= log_uniform(rng, 0.7, 1.4, len(animals))
    beta, resets, reversal = (np.repeat(drawn, size) for drawn in (
        rng.uniform(1, 6, count), rng.random(count) < 0.5,
        rng.choice([40, 150, 9999, 9999], count)))
    starts = np.array([np.pad(place == 0, (0, MOST_TRIALS - len(place)))
                       for _, place, _ in layouts])
    q, played = np.zeros((len(animals), 2)), np.zeros((3, len(animals), MOST_TRIALS))
    for t in range(MOST_TRIALS):
        q[starts[:, t] & resets] = 0
        arm = (rng.logistic(size=len(animals)) > beta * (q[:, 0] - q[:, 1])).astype(int)
        reward = rng.random(len(animals)) < np.where(arm == t // reversal % 2, 0.8, 0.2)
        played[:, :, t] = arm, reward, q[:, 0]
        q[animals, arm] += rate * (reward - q[animals, arm])
    for first in animals[::size]:
        yield [Animal(*layouts[i], *played[:, i, :len(layouts[i][0])])
               for i in range(first, first + size)]


def random_curve(rng):
    """A smooth function on 0 to 1: a quick or slow rise, a late one, a step, or a few waves."""
    speed, middle, waves = log_uniform(rng, 1, 30), rng.uniform(0.1, 0.9), rng.normal(size=4)
    return [lambda u: -np.exp(-speed * u), lambda u: np.exp(speed * (u - 1) / 3),
            lambda u: np.tanh(speed * (u - middle)),
            lambda u: np.cos(np.pi * np.outer(u, [1, 2, 3, 4])) @ waves][rng.integers(4)]


def wander(rng, count, memory):
    keep = np.exp(-1 / memory)
    return signal.lfilter([np.sqrt(1 - keep ** 2)], [1, -keep], rng.normal(size=count + 600))[600:]


def draw_world(rng, kind):
    """A function that gives an animal what its power does, apart from white noise."""
    curve, size = random_curve(rng), log_uniform(rng, 0.3, 3) * rng.choice([-1, 1])
    memory, stretched = log_uniform(rng, 3, 300), rng.random() < 0.5
    parts = rng.choice(KINDS[:5], 3) if kind == "a mixture" else []
    mixture = [draw_world(rng, part) for part in parts]

    def power(animal):
        count, own = len(animal.value), rng.normal(size=animal.session[-1] + 1)[animal.session]
        time = np.arange(count) / (count if stretched else MOST_TRIALS)
        within = animal.through if stretched else np.minimum(animal.place / 100, 1)
        return {
            "wanders": lambda: size * wander(rng, count, memory),
            "has a trend": lambda: size * standard(curve(time)),
            "keeps time with sessions": lambda: size * standard(curve(within)),
            "has a level in each session": lambda: size * own,
            "has a slope in each session": lambda: size * own * standard(curve(within)),
            "changes its noise": lambda: (
                wander(rng, count, memory) * np.exp(standard(curve(time)) / 2)),
            "a mixture": lambda: sum(part(animal) for part in mixture),
            "follows choice and reward": lambda: size * (
                animal.choice + own[0] * animal.reward + np.roll(animal.reward, 1)),
            "has slopes that scatter about 0": lambda: 0.3 * size * own[0] * standard(animal.value),
            "FOLLOWS VALUE": lambda: (
                0.4 * standard(animal.value) + 0.5 * wander(rng, count, memory)),
        }[kind]()
    return power


KINDS = ["wanders", "has a trend", "keeps time with sessions", "has a level in each session",
         "has a slope in each session", "changes its noise", "a mixture",
         "follows choice and reward", "has slopes that scatter about 0", "FOLLOWS VALUE"]


def stream_of(rng, kind, worlds):
    writer = peck_stream.Writer(main="trials")
    names = "run animal session choice reward last value power".split()
    writer.put("table", "trials", columns=[{"name": name, "unit": ""} for name in names])
    for run, animals in enumerate(worlds):
        power = draw_world(rng, kind)
        for number, a in enumerate(animals):
            series = (a.session, a.choice, a.reward, np.roll(a.reward, 1), a.value,
                      power(a) + rng.normal(size=len(a.value)))
            writer.put("rows", "trials", count=len(a.value),
                       data=[run, number, *(cells.astype("<f8").tobytes() for cells in series)])
    return writer.close()


def found_in_runs(command, data):
    output = peck_stream.output(f"{command} --y power --by run --drop-input", data)
    table = peck_stream.read(output)[peck_stream.frames(output)[0]["main"]]
    return np.array(table["p"], float) <= 0.05


def with_one_x(worlds):
    """Every animal meets the first one's schedule, as in a Pavlovian task."""
    return [[animals[0]] * len(animals) for animals in worlds]


def trial_rates(rng, runs):
    """Yields a row of the table for each kind of world. None is a test that does not apply."""
    fives = list(cohorts(rng, runs, 5, (1, 25)))
    designs = {
        "1 session": ("correlate --x value", list(cohorts(rng, runs, 1, (1, 1)))),
        "2-5": ("correlate --x value", list(cohorts(rng, runs, 1, (2, 5)))),
        "6-30": ("correlate --x value", list(cohorts(rng, runs, 1, (6, 30)))),
        "choices": ("contrast --between choice --interleaved",
                    list(cohorts(rng, runs, 1, (1, 25)))),
        "5 animals": ("correlate --x value --unit animal", fives),
        "20": ("correlate --x value --unit animal", list(cohorts(rng, runs // 2, 20, (1, 25)))),
        "same x": ("correlate --x value --unit animal", with_one_x(fives)),
    }
    yield "power", list(designs)
    for kind in KINDS:
        held = " --partial choice,reward,last --method pearson" if "choice" in kind else ""
        yield kind, [
            None if ("scatter" in kind and "--unit" not in command)
            or ("contrast" in command and "follows" in kind.lower())
            else found_in_runs(command + held, stream_of(rng, kind, worlds))
            for command, worlds in designs.values()]


def maps_of(rng, animals):
    """Noise that is correlated in lag, frequency and trials, with a trend and levels by session."""
    trend = random_curve(rng)
    smoothing = (0, 0, rng.uniform(0.5, 2), rng.uniform(1, 4))
    keep = rng.uniform(0, 0.95)
    for animal in animals:
        count = len(animal.value)
        noise, levels, gains = (ndimage.gaussian_filter(
            rng.standard_normal((rows, 2, 5, 12), "f4"), smoothing)
            for rows in (count, animal.session[-1] + 1, 1))
        noise = signal.lfilter([np.sqrt(1 - keep ** 2)], [1, -keep], noise, axis=0)
        course = standard(trend(np.arange(count) / count))[:, None, None, None]
        yield (noise + 0.5 * levels[animal.session] + (0.05 + 0.5 * gains) * course).astype("f4")


def any_passes(command, data):
    output = peck_stream.output(f"{command} -t power --y power --drop-input", data)
    return np.any(peck_stream.blocks(output)["p_corrected"] <= 0.05)


def map_rates(rng, runs):
    """Yields the rows for maps: in each run, whether any cell of noise passes."""
    axes = {"channel": ["a", "b"], "frequency": np.arange(5.0), "lag": np.arange(12.0)}
    yield "maps", ["cluster", "max", "fdr"]
    for name, size, command in (
            ("one animal", 1, "correlate --x value --method pearson"),
            ("one animal's choices", 1, "contrast --between choice --interleaved --test t"),
            ("5 animals", 5, "correlate --x value --method pearson --unit animal"),
            ("8 animals, two conditions", 8, "contrast --between coin --unit animal --test t")):
        found = []
        for animals in cohorts(rng, runs, size, (1, 25)):
            writer = peck_stream.Writer(main="power")
            for number, (a, power) in enumerate(zip(animals, maps_of(rng, animals))):
                own = {"animal": np.full(len(power), number), "session": a.session,
                       "value": a.value, "choice": a.choice,
                       "coin": rng.integers(2, size=len(power))}
                writer.blocks(own, axes, {"power": power[:0]})
                writer.put("rows", "power", count=len(power),
                           data=[*(cells.astype("<f8").tobytes() for cells in own.values()),
                                 None, None, None, power.tobytes()])
            data = writer.close()
            found.append([any_passes(f"{command} --correct {method}", data)
                          for method in ("cluster", "max", "fdr")])
        yield name, list(np.transpose(found))


def too_often(found):
    """Under 200 runs, this allows three standard errors of the chance that their fewness adds."""
    return found.mean() > MOST_FALSE + 3 * np.sqrt(MOST_FALSE * max(1 / len(found) - 1 / 200, 0))


def main(runs="400", seed="1", part="trials,maps"):
    rng, missed = np.random.default_rng(int(seed)), 0
    for name in part.split(","):
        for kind, cells in {"trials": trial_rates, "maps": map_rates}[name](rng, int(runs)):
            shown = (f"{cell.mean():.1%}" if np.ndim(cell) else cell or "" for cell in cells)
            print(f"| {kind:32} | " + " | ".join(f"{cell:>9}" for cell in shown) + " |", flush=True)
            missed += sum(too_often(cell) for cell in cells if np.ndim(cell) and not kind.isupper())
    sys.exit(f"{missed} rates are too high" if missed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
