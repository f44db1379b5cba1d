"""Making an imported file the document's testbed, in an experiment that suits it."""

from workbench.agents import AGENTS
from workbench.agents.contextual.base import LinearAgent
from workbench.gui.editing.document import Document
from workbench.gui.importing.roles import Settings
from workbench.testbeds.data import Data
from workbench.testbeds.from_file import FromFile


def use_data(document: Document, testbed: FromFile) -> None:
    """One step of undo. A replay gets no more steps than it has, and a context gets a reader."""
    document.history.beginMacro("import data")
    document.set_testbed(testbed.to_data(), "import data")
    if not document.lists_testbeds:
        _fit_steps(document, testbed)
        _add_reader(document, testbed)
    document.history.endMacro()


def _fit_steps(document: Document, testbed: FromFile) -> None:
    log = testbed.replayed_log if isinstance(testbed, Data) else None
    steps = document.get(("steps",))
    if log and isinstance(steps, int) and 0 < log.most_steps < steps:
        document.set(("steps",), log.most_steps, "lower steps")


def _add_reader(document: Document, testbed: FromFile) -> None:
    if not testbed.feature_count() or any(map(_reads_context, document.agents)):
        return
    reader: Settings = {"kind": "lin-ucb"}
    if testbed.is_one_hot() and testbed.bounds() == (0, 1):
        reader = {"kind": "thompson", "per_segment": True}
    document.set(("agents",), [*document.agents, reader], "add an agent")


def _reads_context(agent: Settings) -> bool:
    kind = AGENTS.members.get(agent["kind"])
    return bool(agent.get("per_segment") or (kind and issubclass(kind, LinearAgent)))
