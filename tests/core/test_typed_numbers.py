"""Numbers as people type them: each is read as it was meant, or refused with the cause."""

from pathlib import Path

import pytest

import workbench as wb
from workbench.base.declare.typed_numbers import number, numbers
from workbench.data.checks.splits import planned_shares
from workbench.features.abtest.planning.brief import Brief

CASES = Path(__file__).parents[1] / "cases"
FILE = """\
title = "Café [0,8, 0,5]"
runs = 20
steps = 50

[testbed]
kind = "gaussian"
means = [0.8, 0.5]  # not [1,200, 1,500]

[[agents]]
kind = "epsilon-greedy"
epsilon = 0.25
"""


@pytest.mark.parametrize(
    ("text", "whole", "expected"),
    [
        ("1,000; 10,000", True, [1000, 10_000]),
        ("500 1,000 10,000", True, [500, 1000, 10_000]),
        ("1\u202f200\t1\u202f500", False, [1200, 1500]),
        ("1'200, 1'500", False, [1200, 1500]),
        ("1,200.50\n1,500", False, [1200.5, 1500]),
        ("1.200,50\n1,500", False, [1200.5, 1.5]),
        ("0,125; 1,200", False, [0.125, 1.2]),
        ("1,200,000, 1,500", False, [1_200_000, 1500]),
        ("10 000", True, [10_000]),
        ("1,000", True, [1000]),
        ("0,05", False, [0.05]),
        ("0,1", False, [0, 1]),
        ("100,200", False, [100, 200]),
        ("100 200 500", True, [100, 200, 500]),
        ("90,95,100", False, [90, 95, 100]),
        ("10,100,1000", True, [10, 100, 1000]),
        ("0.5,0.25, 1", False, [0.5, 0.25, 1]),
        ("4,5%; 5%", False, [0.045, 0.05]),
    ],
)
def test_a_list_with_one_meaning(text, whole, expected):
    assert numbers(text, whole) == expected


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("1,200, 1,500", False),
        ("1,200,1,500", False),
        ("950,1,200", False),
        ("1,500", True),
        ("1,000,10,000", True),
        ("1 000 10 000", True),
        ("1 200; 1 500", False),
        ("1.000; 10.000", True),
    ],
)
def test_a_list_with_several_meanings_is_refused_with_advice(text, whole):
    declared = wb.Switch.params()["at"] if whole else wb.Gaussian.params()["means"]
    with pytest.raises(wb.InputError, match="; write "):
        declared.parse(numbers(text, whole))


def test_one_number():
    assert [number(text, whole=True) for text in ("1,200", "1 200", "1.200")] == [
        1200,
        1200,
        "1.200",
    ]
    assert [number(text) for text in ("1,200", "1,2", "1.200")] == ["1,200", 1.2, 1.2]


@pytest.mark.parametrize("text", ["87,5/12,5", "87,5%; 12,5%", "0=87,5; 1=12,5", "0=7,1=1", "7,1"])
def test_a_split_reads_numbers_in_the_same_way(text):
    assert planned_shares(text, ["0", "1"], False).tolist() == [0.875, 0.125]


def test_a_plan_reads_numbers_in_the_same_way():
    assert Brief.typed({"rates": "4,5%; 5%", "per_day": "1,500"}) == Brief(
        rates=[0.045, 0.05], per_day=1500
    )
    assert Brief.typed({"means": "95,100", "sd": "35"}).means == (95, 100)
    with pytest.raises(wb.InputError, match=r"write 1200 or 1\.2"):
        Brief.typed({"means": "1,200, 1,500", "sd": "35"})
    with pytest.raises(wb.InputError, match=r"write 1200 or 1\.2"):
        Brief.typed({"means": "900, 950", "sd": "1,200"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0.8, 0.5]", "[0,8, 0,5]", r"line 7: .* write 0\.8"),
        ("[0.8, 0.5]", "[1,200, 1,500]", r"line 7: .* write 1200 or 1\.2"),
        ("[0.8, 0.5]", "[950, 1,200]", r"line 7: .* write 1200 or 1\.2"),
        ("steps = 50", "steps = { sweep = [1,000, 10,000] }", "line 3.* write 1000"),
        ("steps = 50", "steps = 10,000", "line 3.* write 10000"),
        ("steps = 50", "steps = 10.000", "steps: .* write 10000"),
        ("0.25", '{ kind = "power", power = 0,5 }', r"line 11.* write 0\.5"),
        ("0.25", '"0,25"', r"write 0\.25"),
        ("title", "```toml\ntitle", "delete the lines with ```"),
        ("0.25", "25%", "as a share"),
        ("0.25", "0.25\nhidden = True", "write true in small letters"),
        ('"gaussian"', "“gaussian”", "left double quotation mark"),
        ("0.5]", "−0.5]", "minus sign"),
        ("runs = 20", "runs\u00a0= 20", "no-break space"),
        ('"gaussian"', '"data"\nfile = "C:\\Users\\me.csv"', "with / in place of"),
    ],
)
def test_a_slip_in_a_file_is_named(tmp_path, old, new, message):
    (tmp_path / "a.toml").write_text(FILE.replace(old, new), encoding="utf-8")
    with pytest.raises(wb.InputError, match=message):
        wb.load(tmp_path / "a.toml")


@pytest.mark.parametrize("means", ["[0,1]", "[0,1, 2]", "[1,2,3]", "[50,100]", "[1.250,0.5]"])
def test_a_list_in_a_file_needs_no_spaces(tmp_path, means):
    (tmp_path / "a.toml").write_text(FILE.replace("[0.8, 0.5]", means), encoding="utf-8")
    assert list(wb.load(tmp_path / "a.toml").testbed.means) == eval(means)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_from_any_editor_is_the_same_experiment(tmp_path, encoding, newline):
    (tmp_path / "plain.toml").write_text(FILE, encoding="utf-8")
    other = FILE.replace("runs", "Runs").replace("gaussian", "Gaussian").replace("agents", "AGENTS")
    (tmp_path / "other.toml").write_text(other, encoding=encoding, newline=newline)
    assert wb.load(tmp_path / "other.toml") == wb.load(tmp_path / "plain.toml")


def test_the_stored_cases():
    with pytest.raises(wb.InputError, match=r"line 12.* 0,25 cannot have a comma.* write 0\.25"):
        wb.load(CASES / "decimal-comma.toml")
    assert len(wb.simulate(wb.load(CASES / "stop-sweep-none.toml")).outcomes) == 2
