"""Reading a file for the import dialog. This runs off the GUI thread."""

import contextlib
from dataclasses import dataclass, field, replace

from workbench.base.declare import Answer, Fault, InputError, Question
from workbench.data.model.request import NONE, REWARD_KEYS, ROW, SHARES, Roles
from workbench.data.observed import observe_table
from workbench.data.proposing.proposal import (
    log_answers,
    propose,
    propose_label,
    propose_pairs,
    propose_propensity,
)
from workbench.data.reading.labelled import labelled_table
from workbench.data.reading.paired import is_paired
from workbench.data.tables.preview import Preview, preview_of
from workbench.data.tables.table import Table
from workbench.features.importing.roles import ROLES, Role, Settings, with_values
from workbench.testbeds.classification import Classification
from workbench.testbeds.data import Data
from workbench.testbeds.from_file import FromFile


@dataclass(frozen=True)
class Inspection:
    """The result of reading a file for the import dialog: a preview, and a testbed or an error."""

    settings: Settings
    preview: Preview = field(default_factory=Preview)
    roles: dict[int, Role] = field(default_factory=dict)  # by the column's position
    testbed: Data | Classification | None = None  # once nothing is left to ask
    fault: Fault | None = None
    is_question: bool = False

    def rows_in_question(self) -> list[int]:
        """Return the numbers of the rows that the open question asks about leaving out."""
        answers = self.fault.answers if self.fault else ()
        choices = [answer.values.get("skip_rows") for answer in answers]
        lists = [set(rows) if isinstance(rows, list) else set() for rows in choices]
        return sorted(set.union(*lists) - set.intersection(*lists)) if lists else []


def inspect(settings: Settings, is_new: bool) -> Inspection:
    """Read the file that `settings` names. With `is_new`, suggest roles from its headings."""
    try:
        return _worked_out(_open(settings, is_new))
    except InputError as error:
        fault = error.faults[0]
        found = Inspection(settings, fault=fault, is_question=isinstance(error, Question))
    if fault.answers:  # no table can be read yet, so preview the likeliest answer
        likeliest = with_values(settings, fault.answers[0].values)
        with contextlib.suppress(InputError):
            found = replace(found, preview=_open(likeliest).preview)
    return found


def _worked_out(found: Inspection) -> Inspection:
    """Let the testbed read its file now, so that the GUI thread finds the result in the cache."""
    if found.testbed is None:
        return found
    try:
        found.testbed.problem(1)
        found.testbed.support()
        found.testbed.doubt()
    except InputError as error:
        fault = error.faults[0]
        if fault.fix == {"mode": "replay"}:
            fault = replace(fault, answers=(Answer("Replay the log", fault.fix),))
        return replace(found, testbed=None, fault=fault, is_question=bool(fault.answers))
    return found


def _open(settings: Settings, is_new: bool = False) -> Inspection:
    how = {key: value for key, value in settings.items() if key in FromFile.params()}
    names = [settings.get(key) for key, role in ROLES.items() if not role.many]
    expected = tuple(str(name) for name in names if name not in (None, NONE, ROW, SHARES))
    table = Table(Data.from_data(how).reading(), expected)
    proposed = (propose_pairs(table) or propose(table)) if is_new else {}
    if "arm" in proposed and any(key in proposed for key in REWARD_KEYS):
        settings = with_values(settings, proposed)
        if not is_paired(table, Roles(proposed["arm"])):
            settings = with_values(settings, propose_propensity(table))
    elif is_new and "arm" not in proposed:
        settings = with_values(settings, propose_label(table))
    found = _read(table, settings)
    if is_new and found.is_question and found.fault and found.fault.path == ("arm",):
        settings = with_values(settings, proposed)
        found = replace(found, settings=settings, roles=_given_roles(table, settings))
    return replace(found, preview=preview_of(table, found.rows_in_question()))


def _read(table: Table, settings: Settings) -> Inspection:
    roles = _given_roles(table, settings)
    if lack := _lacking_role(table, roles):
        return Inspection(settings, roles=roles, fault=lack, is_question=True)
    try:
        testbed = _tried(table, settings)
    except InputError as error:
        fault = error.faults[0]
        if fault.path == ("columns",) and fault.answers:  # show the columns that are surely arms
            roles = _given_roles(table, dict(fault.answers[0].values))
        roles = {at: ROLES[key] for at, key in table.roles.items()} or roles
        return Inspection(
            settings, roles=roles, fault=fault, is_question=isinstance(error, Question)
        )
    roles = {at: ROLES[key] for at, key in table.roles.items()} or roles
    return Inspection(settings, roles=roles, testbed=testbed)


def _tried(table: Table, settings: Settings) -> Data | Classification:
    if "label" in settings:
        labelled = Classification.from_data(settings)
        labelled_table(table, str(labelled.label), labelled.context)
        return labelled
    data = Data.from_data(settings)
    # The analysis of the test comes next, so its questions about the columns are asked here.
    observe_table(table, data.request(for_verdict=True))
    return data


def _given_roles(table: Table, settings: Settings) -> dict[int, Role]:
    roles: dict[int, Role] = {}
    for key, role in ROLES.items():
        given = settings.get(key)
        if given in (None, NONE) or (role.many and given == "all"):
            continue
        with contextlib.suppress(InputError):  # the error is reported when the table is read
            names = given if isinstance(given, list | tuple) else [given]
            roles |= dict.fromkeys(table.find(key, map(str, names)), role)
    return roles


def _lacking_role(table: Table, roles: dict[int, Role]) -> Fault | None:
    """Return a question that asks for a log's next missing column, or None if none is missing."""
    places = {role.key: at for at, role in roles.items()}
    if not places or "columns" in places or "label" in places:
        return None
    if "arm" not in places:
        return Fault(("arm",), "which column names the arm? Click its heading.")
    if not any(key in places for key in REWARD_KEYS):
        given = {key: table.reference(at) for key, at in places.items()}
        answers = tuple(log_answers(table, places["arm"], given))
        return Fault(("reward",), "which column is the reward? Click its heading.", {}, answers)
    if "mean" in places and "sd" not in places and "variance" not in places:
        return Fault(("sd",), "which column is the standard deviation? Click its heading.")
    if "reward" not in places and "trials" not in places:
        return Fault(("trials",), "which column counts the trials? Click its heading.")
    return None
