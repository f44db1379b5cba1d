"""What a user has said about the meaning of a file's columns."""

from dataclasses import dataclass

from workbench.data.tables.table import Reading

NONE = "none"  # in a key that names a column, this says that the file has no such column
SHARES = "shares"  # in the key `propensity`, this stands for each arm's share of the rows
ROW = "row"  # in the key `unit`, this says that each row is one unit
HEADINGS = "headings"  # in the key `arm`, this says that the headings name the arms
REWARD_KEYS = ("reward", "rate", "mean")  # a log has one of these
_COLUMN_KEYS = ("arm", *REWARD_KEYS, "trials", "weight", "unit", "propensity", "failures")
_NO_COLUMN = {"propensity": SHARES, "unit": ROW}


@dataclass(frozen=True)
class Roles:
    """The keys of the `data` testbed that belong to a log."""

    arm: str
    reward: str | None = None
    rate: str | None = None
    mean: str | None = None
    sd: str | None = None
    variance: str | None = None
    trials: str | None = None
    weight: str | None = None
    unit: str | None = None
    propensity: str | None = None
    context: tuple[str, ...] | None = None
    failures: str | None = None
    percent: bool | str = "auto"  # whether `rate` holds percentages without their sign
    gaps: str = "auto"  # what an empty reward means
    success: str | None = None  # the word for 1 in a column of two words
    cumulative: bool | str = "auto"

    def columns(self) -> dict[str, str]:
        """Return the keys that name one column, each with that column."""
        given = {key: getattr(self, key) for key in (*_COLUMN_KEYS, "sd", "variance")}
        return {
            key: name
            for key, name in given.items()
            if name not in (None, NONE, _NO_COLUMN.get(key))
        }


@dataclass(frozen=True)
class Request:
    """Everything that decides how a file is read."""

    reading: Reading
    roles: Roles | None = None  # those of a log; without them, each column is an arm
    columns: tuple[str, ...] | str | None = None
    whole_rows: bool = False  # keep a table's row only if every arm has a reward in it
    period: str | None = None
    keep: tuple[str, ...] | None = None
    # A verdict on a test depends on more than a simulation does, so more is asked for it.
    for_verdict: bool = False
    is_loss: bool = False  # less is better, so a simulation turns the rewards round

    def expected_names(self) -> tuple[str, ...]:
        """Return the names that the header should have."""
        if self.roles:
            return (*self.roles.columns().values(), *(self.roles.context or ()))
        return self.columns if isinstance(self.columns, tuple) else ()
