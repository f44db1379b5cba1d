"""How often the analysis of a test is wrong, and how often it finds what is there.

Each setting makes many tests whose truth is known. Run: python -m tests.verdicts.calibration
"""

import argparse
import math
import sys
from dataclasses import dataclass

import numpy as np

import workbench

DAYS = np.datetime64("2026-03-02") + np.arange(400)  # from a Monday


def counts(rng, rates, visitors):
    """`rates` and `visitors` have a row for each day and a column for each arm."""
    rates, visitors = np.broadcast_arrays(np.atleast_2d(rates), np.atleast_2d(visitors))
    return counted(visitors, rng.binomial(visitors, rates))


def counted(visitors, conversions):
    day, arm = np.indices(np.shape(visitors)).reshape(2, -1)
    table = {"date": DAYS[day].astype(str), "variant": names(arm)}
    table |= {"visitors": np.ravel(visitors), "conversions": np.ravel(conversions)}
    return table, {"reward": "conversions", "trials": "visitors", "period": "date"}


def names(arms):
    return np.array(list("ABCDEFGHIJ"))[arms]


def stating(test, **keys):
    return test[0], test[1] | keys


def ramp(rng, rate, lift, size=2000, weekend=1.0):
    share = np.repeat([0.01, 0.1, 0.5], [3, 4, 7])[:, None]
    season = np.where(np.arange(14) % 7 >= 5, weekend, 1)[:, None]
    second = rng.binomial(size, share)
    return stating(
        counts(rng, rate * season + [0, lift], np.hstack([size - second, second])),
        split="scheduled",
    )


def revenue(rng, sizes, buying, spread=1.2):
    arm = np.repeat([0, 1], sizes)
    spent = (rng.random(len(arm)) < np.array(buying)[arm]) * rng.lognormal(
        -(spread**2) / 2, spread, len(arm)
    )
    return {"variant": names(arm), "revenue": spent}, {
        "reward": "revenue",
        "split": ", ".join(str(100 * size // sum(sizes)) for size in sizes),
    }


def unequal_spread(rng, lift):
    arm = np.repeat([0, 1], [900, 100])
    return {"variant": names(arm), "score": rng.normal(lift * arm, 1 + 2 * arm)}, {
        "reward": "score",
        "split": "90, 10",
    }


def clicks_per_user(rng, lift, users=400, skew=0.0):
    arm = np.arange(users) % 2
    views = np.ceil(rng.integers(5, 60, users) * rng.lognormal(0, skew, users)).astype(int)
    clicks = rng.binomial(views, np.minimum(1, rng.beta(1, 9, users) + lift * arm))
    table = {
        "user_id": np.arange(users) + 7000,
        "variant": names(arm),
        "views": views,
        "clicks": clicks,
    }
    return table, {"reward": "clicks", "trials": "views", "unit": "user_id"}


def daily_bandit(rng, rates, floor, fading=0.0, days=28, size=200):
    visitors, conversions = np.zeros((2, days, len(rates)), int)
    for day in range(days):
        won, seen = conversions.sum(0), visitors.sum(0)
        best = rng.beta(1 + won, 1 + seen - won, (300, len(rates))).argmax(1)
        share = floor + (1 - floor * len(rates)) * np.bincount(best, minlength=len(rates)) / 300
        visitors[day] = rng.multinomial(size, share)
        conversions[day] = rng.binomial(visitors[day], np.array(rates) + fading * (1 - day / days))
    return stating(counted(visitors, conversions), split="adaptive")


def logged_bandit(rng, rates, floor, fading=0.0, size=4000, every=10):
    """Thompson sampling on two arms, updated after `every` visitors, with propensities."""
    won, seen, rows = np.ones(2), np.full(2, 2.0), []
    for start in range(0, size, every):
        mean = won / seen
        second = 0.5 * math.erfc(
            (mean[0] - mean[1]) / math.sqrt(2 * (mean * (1 - mean) / (seen + 1)).sum())
        )
        second = min(max(second, floor), 1 - floor)
        arm = (rng.random(every) < second).astype(int)
        reward = rng.random(every) < np.array(rates)[arm] + fading * (1 - start / size)
        won, seen = won + np.bincount(arm, reward, 2), seen + np.bincount(arm, minlength=2)
        rows.append(
            [np.full(every, start * 10 // size), arm, reward, np.where(arm, second, 1 - second)]
        )
    day, arm, reward, chance = np.hstack(rows)
    table = {
        "date": DAYS[day.astype(int)].astype(str),
        "variant": names(arm.astype(int)),
        "click": reward,
        "chance": chance,
    }
    return table, {"reward": "click", "period": "date", "propensity": "chance", "split": "adaptive"}


@dataclass
class Setting:
    name: str
    make: object  # from a generator and B's lift to a table and its keys
    lift: float
    power: float  # the least share of tests that must name B
    false_wins: float = 0.06


SETTINGS = [
    Setting("even split", lambda rng, lift: counts(rng, [0.04, 0.04 + lift], 6750), 0.01, 0.78),
    Setting("small test", lambda rng, lift: counts(rng, [0.1, 0.1 + lift], 60), 0.2, 0.77),
    Setting(
        "rare conversions", lambda rng, lift: counts(rng, [0.001, 0.001 + lift], 3000), 0.004, 0.82
    ),
    Setting(
        "four weeks by day",
        lambda rng, lift: counts(rng, [0.04, 0.04 + lift], np.full((28, 1), 240)),
        0.01,
        0.77,
    ),
    Setting(
        "ten variants",
        lambda rng, lift: counts(rng, 0.05 + lift * (np.arange(10) == 1), 5000),
        0.015,
        0.57,
    ),
    Setting("ramp", lambda rng, lift: ramp(rng, 0.05, lift), 0.01, 0.79),
    Setting("ramp, rare", lambda rng, lift: ramp(rng, 0.01, lift), 0.005, 0.80),
    Setting(
        "ramp, large, weekends", lambda rng, lift: ramp(rng, 0.05, lift, 200_000, 0.7), 0.001, 0.85
    ),
    Setting(
        "revenue", lambda rng, lift: revenue(rng, (3000, 3000), (0.05, 0.05 + lift)), 0.03, 0.63
    ),
    Setting(
        "revenue, 90/10",
        lambda rng, lift: revenue(rng, (5400, 600), (0.05, 0.05 + lift)),
        0.06,
        0.62,
    ),
    Setting("unequal spread, 90/10", unequal_spread, 0.8, 0.72),
    Setting("clicks per user", clicks_per_user, 0.03, 0.72),
    Setting(
        "clicks, a few heavy users",
        lambda rng, lift: clicks_per_user(rng, lift, skew=1.5),
        0.08,
        0.80,
    ),
    Setting(
        "daily bandit", lambda rng, lift: daily_bandit(rng, [0.1, 0.1 + lift], 0.05), 0.03, 0.48
    ),
    Setting(
        "daily bandit, fading",
        lambda rng, lift: daily_bandit(rng, [0.1, 0.1 + lift], 0.05, 0.1),
        0.03,
        0.55,
    ),
    Setting(
        "daily bandit, no floor",
        lambda rng, lift: daily_bandit(rng, [0.1, 0.1 + lift], 0),
        0.03,
        0.26,
    ),
    Setting(
        "daily bandit, four arms",
        lambda rng, lift: daily_bandit(rng, [0.1, 0.1 + lift, 0.1, 0.1], 0.025),
        0.05,
        0.29,
    ),
    Setting(
        "logged bandit", lambda rng, lift: logged_bandit(rng, [0.1, 0.1 + lift], 0.05), 0.03, 0.22
    ),
    Setting(
        "logged bandit, fading",
        lambda rng, lift: logged_bandit(rng, [0.1, 0.1 + lift], 0.01, 0.1),
        0.04,
        0.25,
    ),
]


def analysed(table, **keys):
    analysis = workbench.analyse(table, arm="variant", control="A", better="more", **keys)
    row = list(analysis.arms["arm"]).index("B")
    return analysis.winner, analysis.arms["lift_low"][row], analysis.arms["lift_high"][row]


def share_error(share, repeats):
    return math.sqrt(share * (1 - share) / repeats)


def measure(setting, repeats, seed=1):
    """Return the shares of false wins, of true wins, and of intervals that hold the true lift."""
    rng = np.random.default_rng(seed)

    def shuffled(lift):
        table, keys = setting.make(rng, lift)
        order = rng.permutation(len(table["variant"]))
        return analysed({name: column[order] for name, column in table.items()}, **keys)

    false_wins = np.mean([shuffled(0.0)[0] is not None for _ in range(repeats)])
    winner, low, high = map(
        np.array, zip(*(shuffled(setting.lift) for _ in range(repeats)), strict=True)
    )
    return (
        false_wins,
        np.mean(winner == "B"),
        np.mean((low <= setting.lift) & (setting.lift <= high)),
    )


def holds(setting, repeats, false_wins, power, covered):
    """Tell whether the figures meet the setting's targets, allowing 2.5 standard errors."""
    return (
        false_wins <= setting.false_wins + 2.5 * share_error(0.05, repeats)
        and power >= setting.power - 2.5 * share_error(setting.power, repeats)
        and covered >= 0.925 - 2.5 * share_error(0.925, repeats)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="that the names of the wanted settings hold")
    parser.add_argument("--repeats", type=int, default=1000)
    options = parser.parse_args()
    print(
        "| Kind of test | False wins | Finds a true lift | Interval holds it |\n|---|--:|--:|--:|"
    )
    missed = []
    for setting in SETTINGS:
        if all(word in setting.name for word in options.words):
            figures = measure(setting, options.repeats)
            print(f"| {setting.name} | {' | '.join(f'{one:.1%}' for one in figures)} |", flush=True)
            missed += [] if holds(setting, options.repeats, *figures) else [setting.name]
    sys.exit(f"Targets missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
