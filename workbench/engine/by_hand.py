"""An agent that learns from pulls which a person makes up, through its own rules, uncompiled."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.addresses import VECTOR_BYTES, slot_at, traced_vectors
from workbench.engine.contract import CHOOSE, LEARN, PULL, TESTBED
from workbench.engine.jobs import PreparedJob
from workbench.engine.lineup import Lineup
from workbench.engine.records import Record, agent_shapes, read_tape
from workbench.engine.strip import Strip, agent_field
from workbench.experiment import Cell, Experiment
from workbench.kernels.layout import Floats


class ByHand:
    """Every reward reaches the agent at once, and the testbed stands still. `run` is from 0."""

    def __init__(self, experiment: Experiment, cell: Cell, run: int = 0) -> None:
        self.step = 0
        self._lineup = Lineup.of_cell(experiment, cell)
        self._prepared = PreparedJob(self._lineup, Strip(range(run, run + 1)), 0, uncompiled=True)
        self._prepared.run()

    def field(self, name: str) -> Floats:
        """One of the agent's fields, to read or to set."""
        return agent_field(self._lineup, self._prepared.memory, 0, name)[0, :1].squeeze(0)

    def set_context(self, context: Sequence[float]) -> None:
        """For the pulls that follow. A segment's context is its one-hot vector."""
        at = self._lineup.testbed.vectors
        block = self._prepared.memory[0]
        block[at] = np.argmax(context) if self._lineup.agents[0].problem.is_one_hot else 0
        block[at + 1 : at + 1 + self._lineup.testbed.features].T[:] = context

    def pull(self, arm: int, reward: float) -> Record:
        """Let the agent weigh its choice, then teach it this pull instead. Arms count from 0."""
        self.step += 1
        prepared = self._prepared
        block = self._prepared.memory[0]
        self._call(CHOOSE)
        slot = slot_at(prepared.job, prepared.players[0], self.step) // VECTOR_BYTES
        pull = block[slot : slot + PULL.plain_vectors(0)]
        wished, _, note = pull[:, 0]
        if note == self.field("score")[int(wished)]:  # Exp3 notes the chance of the arm pulled
            note = self.field("score")[arm]
        pull.T[:] = arm, reward, note
        before = self._traced()
        shaped_before = agent_shapes(self._lineup, prepared.memory)
        if late := prepared.players[0].late_context_vectors:
            block[slot + len(pull) :][:late] = block[self._lineup.testbed.vectors :][:late]
        self._call(LEARN)
        testbed = self._lineup.testbed
        truth = TESTBED.field("means", block[:, 0], testbed.arms)
        context = block[testbed.vectors :, 0][: 1 + testbed.features]
        row = np.concatenate([pull[:, 0], truth, context, before, self._traced()])
        record = read_tape(self._lineup, row, np.array(self.step))
        record.choosing.__dict__.update(shaped_before)
        record.learned.__dict__.update(agent_shapes(self._lineup, prepared.memory))
        return record

    def _call(self, operation: int) -> None:
        self._prepared.call_agent(operation, self.step)
        self._prepared.check()

    def _traced(self) -> Floats:
        vectors = self._prepared.memory[0, self._lineup.places[0].ledger :, 0]
        return vectors[: traced_vectors(self._prepared.players[0])].copy()
