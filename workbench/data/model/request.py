"""What a user has said about the meaning of a file's columns."""

from dataclasses import dataclass

from workbench.data.tables.table import Reading

NONE = "none"  # as the value of a column's setting: the file has no such column
SHARES = "shares"  # as the value of `propensity`: use each arm's share of the rows
ROW = "row"  # as the value of `unit`: each row is one unit, such as a user
HEADINGS = "headings"  # as the value of `arm`: the column headings name the arms
REWARD_KEYS = ("reward", "rate", "mean")  # a log has one of these
_COLUMN_KEYS = ("arm", *REWARD_KEYS, "trials", "weight", "unit", "propensity", "failures")
_NO_COLUMN = {"propensity": SHARES, "unit": ROW}


@dataclass(frozen=True)
class Roles:
    """The settings that say which columns of a log hold the arm, the reward and so on."""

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
    success: str | None = None  # the word for 1 in a column of two words
    cumulative: bool | str = "auto"

    def columns(self) -> dict[str, str]:
        """Map each role that names a single column, such as "arm", to that column's name."""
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
    # The roles of a log's columns; None means that each column is an arm.
    roles: Roles | None = None
    columns: tuple[str, ...] | str | None = None
    whole_rows: bool = False  # keep a table's row only if every arm has a reward in it
    gaps: str = "auto"  # what an empty reward means
    period: str | None = None
    keep: tuple[str, ...] | None = None
    # Whether the file is read to analyse an A/B test, which asks more questions than a simulation.
    for_verdict: bool = False
    is_loss: bool = False  # less is better, so a simulation converts the values to rewards

    def expected_names(self) -> tuple[str, ...]:
        """Return the names that the header should have."""
        if self.roles:
            return (*self.roles.columns().values(), *(self.roles.context or ()))
        return self.columns if isinstance(self.columns, tuple) else ()
