"""Known rewards, written in the layouts that people and programs give them."""

import csv
import gzip
import io
from dataclasses import dataclass, field

import numpy as np

NAMES = [
    ["A", "B", "C", "D"],
    ["Control", "Free trial", "Discount", "Bundle"],
    ["Ad 1", "Ad 2", "Ad 3", "Ad 4"],
    ["Grün", "Blau", "Weiß", "Größer"],
    ["red button", "blue button", "green button", "no button"],
]
TITLES = [
    [["Results of March"]],
    [["# exported 2024-01-01", "by tool"]],
    [["Report"], [], ["Owner", "Growth team"], []],
    [["Test 14", "checkout page"], []],
]
SUMMARIES = {
    "Total": np.sum,
    "TOTAL:": np.sum,
    "Summe": np.sum,
    "Yekun": np.sum,
    "": np.sum,
    "Mean": np.mean,
    "Average per day": np.mean,
    "Keskiarvo": np.mean,
    "SD": np.std,
    "Max": np.max,
    "Count": len,
}
LEADS = {
    "Date": lambda n: f"2024-{n // 28 + 1:02}-{n % 28 + 1:02}",
    "Day": lambda n: n + 1,
    "": lambda n: n,
    "user_id": lambda n: 100_000 + n * 7919 % 9973,
    "Lfd": lambda n: n + 1,
}


@dataclass
class Layout:
    means: dict
    keys: dict = field(default_factory=dict)
    rows: list = field(default_factory=list)
    is_clean: bool = True


def pick(rng, options):
    options = list(options)
    return options[rng.integers(len(options))]


def rewards(rng, arms, size):
    draws = [
        lambda: rng.random((arms, size)) < rng.uniform(0.2, 0.8, (arms, 1)),
        lambda: rng.integers(1, 6, (arms, size)),
        lambda: rng.poisson(40, (arms, size)),
        lambda: rng.normal(1, 2, (arms, size)).round(2),
        lambda: rng.lognormal(3, 1, (arms, size)).round(2),
    ]
    return pick(rng, draws)().astype(float)


def table(rng):
    names = pick(rng, NAMES)[: rng.integers(2, 5)]
    size = int(rng.integers(12, 60))
    columns = [list(one) for one in rewards(rng, len(names), size)]
    if rng.random() < 0.25:
        del columns[-1][rng.integers(4, size) :]
    layout = Layout({name: np.mean(one) for name, one in zip(names, columns, strict=True)})
    body = [[one[n] if n < len(one) else "" for one in columns] for n in range(size)]
    lead = pick(rng, [None, *LEADS])
    labels = [LEADS[lead](n) if lead is not None else "" for n in range(size)]

    def summary(label, rows):
        given = [[one for one in column if one != ""] for column in zip(*rows, strict=True)]
        return [round(float(SUMMARIES[label](one)), 2) if one else "" for one in given]

    place = pick(rng, ["none", "none", "foot", "foot", "top", "blocks"])
    pairs = list(zip(labels, body, strict=True))
    total = pick(rng, list(SUMMARIES)[:5])
    if place == "top":
        pairs.insert(0, (total, summary(total, body)))
    elif place == "blocks":
        for start in reversed(range(0, size - 9, 10)):
            pairs.insert(start + 10, (total, summary(total, body[start : start + 10])))
    elif place == "foot":
        # With no column for labels, a statistic can be known only by the sum above it.
        kinds = [total] if lead is None else []
        kinds += [pick(rng, SUMMARIES) for _ in range(rng.integers(1, 3))]
        pairs += [(kind, summary(kind, body)) for kind in dict.fromkeys(kinds)]
    header = list(names)
    if rng.random() < 0.25:
        header.append(pick(rng, ["Total", "Sum of all", "Kokku"]))
        pairs = [(at, [*row, round(sum(v for v in row if v != ""), 2)]) for at, row in pairs]
    layout.is_clean = place == "none" and header == names and lead != "Lfd"
    layout.rows = [header, *(row for _, row in pairs)]
    if lead is not None:
        layout.rows = [[lead, *header], *([at, *row] for at, row in pairs)]
    return layout


def log(rng):
    names = pick(rng, NAMES)[: rng.integers(2, 5)]
    values = rewards(rng, len(names), int(rng.integers(8, 30)))
    layout = Layout(dict(zip(names, values.mean(axis=1), strict=True)))
    layout.keys = {"arm": "variant", "reward": "result"}
    pulls = [[name, value] for name, one in zip(names, values, strict=True) for value in one]
    lead = pick(rng, LEADS)
    rows = [[LEADS[lead](n), *pulls[at]] for n, at in enumerate(rng.permutation(len(pulls)))]
    if rng.random() < 0.5:
        layout.is_clean = False
        label = pick(rng, list(SUMMARIES)[:7])
        value = round(float(SUMMARIES[label](values.ravel())), 2)
        summary = pick(rng, [[label, "", value], ["", label, value]])
        rows.insert(pick(rng, [0, len(rows)]), summary)
    layout.rows = [[lead, "variant", "result"], *rows]
    return layout


def counts(rng):
    names = pick(rng, NAMES)[: rng.integers(2, 5)]
    visitors = rng.integers(100, 990, (len(names), rng.integers(1, 8)))
    wins = rng.binomial(visitors, 0.05)
    layout = Layout(dict(zip(names, wins.sum(axis=1) / visitors.sum(axis=1), strict=True)))
    layout.keys = {"arm": "variant", "reward": "conversions"}
    layout.is_clean = rng.random() < 0.5
    if layout.is_clean:
        layout.keys["trials"] = "visitors"
    totals = pick(rng, ["none", "daily", "arms", "foot"])
    rows = []
    for day in range(visitors.shape[1]):
        date = LEADS["Date"](day)
        rows += [[date, name, visitors[at, day], wins[at, day]] for at, name in enumerate(names)]
        if totals == "daily":
            rows.append([date, "Total", visitors[:, day].sum(), wins[:, day].sum()])
    if totals == "arms":
        label = pick(rng, ["Total", "Yekun"])
        rows += [[label, one, visitors[at].sum(), wins[at].sum()] for at, one in enumerate(names)]
    if totals == "foot":
        rows.append(["", pick(rng, ["Total", "Yekun", "All"]), visitors.sum(), wins.sum()])
    layout.is_clean &= totals == "none"
    layout.rows = [["date", "variant", "visitors", "conversions"], *rows]
    return layout


def saved(rng, layout):
    """As bytes, perhaps under a title, with the locale and the encoding of some computer."""
    separator = pick(rng, ",;\t|")
    mark = pick(rng, ".,") if separator != "," else "."
    title = pick(rng, TITLES) if rng.random() < 0.4 else []
    width, is_padded = len(layout.rows[0]), rng.random() < 0.5
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=pick(rng, ["\n", "\r\n"]))
    for row in [*title, *layout.rows]:
        fields = [v if isinstance(v, str) else f"{v:.10g}".replace(".", mark) for v in row]
        while fields and not fields[-1]:
            fields.pop()
        writer.writerow(fields + [""] * (width - len(fields)) if is_padded else fields)
    content = text.getvalue().encode(pick(rng, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content) if rng.random() < 0.1 else content
