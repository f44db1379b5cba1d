"""The copy of an experiment that is stored in an exported PNG's metadata.

People publish pictures without seeing this text, so it holds only what the picture shows.
"""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from workbench.experiment import Experiment
from workbench.experiment.storage import relative_data_files, to_stored
from workbench.experiment.text import fresh_text
from workbench.figures.edits import Edits
from workbench.figures.theme import agent_colours

Table = dict[str, Any]  # a table of an experiment file


def text_for_folder(experiment: Experiment, folder: Path, edits: Edits) -> str:
    """Return the experiment as TOML, to store in a picture that is saved in `folder`."""
    stored = to_stored(experiment, relative_data_files(experiment, folder))
    return carried_text(experiment, stored, edits)


def carried_text(experiment: Experiment, stored: Table, edits: Edits) -> str:
    """Return the experiment as TOML without what its picture hides, or "" if nothing is left.

    Args:
        experiment: what the picture is of.
        stored: the experiment as its file would hold it, if that lay beside the picture.
        edits: what the user has changed in the picture. Words that they replace are left out.
    """
    testbeds = _shown_testbeds(experiment, edits.panels)
    cells = [cell for cell in experiment.cells if cell.listed_at in testbeds]
    agents = sorted({cell.agent_index for cell in cells if not cell.agent.hidden})
    if not agents:
        return ""
    left_out = ("description",) if edits.title is None else ("description", "title")
    data = {key: value for key, value in stored.items() if key not in left_out}
    data["agents"] = _agent_tables(experiment, stored["agents"], agents, edits)
    if experiment.testbeds:
        data["testbeds"] = [_without_path(stored["testbeds"][at], edits) for at in testbeds]
    else:
        data["testbed"] = _without_path(stored["testbed"], edits)
    return fresh_text(data)


def _shown_testbeds(experiment: Experiment, panels: Sequence[str]) -> Sequence[int]:
    """Return the indices of the testbeds whose panels are kept, or of all if none matches.

    `panels` has the titles of those panels. Each title starts with its testbed's name.
    """
    titles = [panels] if isinstance(panels, str) else panels
    chosen = [
        at
        for at, name in enumerate(experiment.testbed_names())
        if any(f"{title}, ".startswith(f"{name}, ") for title in titles)
    ]
    return chosen or range(len(experiment.all_testbeds))


def _agent_tables(
    experiment: Experiment, tables: Sequence[Table], shown: Sequence[int], edits: Edits
) -> list[Table]:
    """Return the TOML tables of the agents at `shown`, named and coloured as in the picture."""
    names = experiment.names()
    colours = agent_colours([agent.colour for agent in experiment.agents])
    kept: list[Table] = []
    for at in shown:
        table = dict(tables[at])
        name = table.pop("name", None)
        if any(old.startswith((f"{name}, ", f"{name} (")) for old in edits.names):
            name = None  # its swept curves were renamed, so the old name must not be stored
        name = edits.names.get(names[at], name)
        is_taken = name in (other.get("name") for other in kept)
        if name and edits.labels != "none" and not is_taken:
            table["name"] = str(name)
        if len(shown) < len(tables):
            table["colour"] = colours[at]
        kept.append(table)
    return kept


def _without_path(testbed: Table, edits: Edits) -> Table:
    """Return the testbed's table without any path that leads outside the picture's folder.

    Only the file's name is kept. If the user replaced the caption, that name becomes "data".
    """
    file = PurePath(testbed.get("file", ""))
    if not (file.anchor or ".." in file.parts):
        return testbed
    return testbed | {"file": file.name if edits.caption is None else f"data{file.suffix}"}
