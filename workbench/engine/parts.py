"""Prepares a testbed, an agent or a stopping rule for the engine: its memory and its kernel."""

import functools
import hashlib
import math
import weakref
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

from workbench.agents import Agent, per_segment, per_state
from workbench.agents.optimal.tables import Tabled
from workbench.agents.python import Hosted
from workbench.agents.rules import Rules
from workbench.agents.stopping.contract import Stopping, StopRules
from workbench.base.declare import InputError
from workbench.base.declare.origin import is_built_in
from workbench.engine.addresses import Needs, observation_sizes, observation_vectors
from workbench.engine.agent_kernel import agent_kernel
from workbench.engine.contract import AGENT, TESTBED
from workbench.engine.luck_check import check_luck
from workbench.engine.stop_kernel import stop_kernel
from workbench.engine.testbed_kernel import testbed_kernel
from workbench.experiment import Cell
from workbench.kernels.compiler import Kernel, compiled
from workbench.kernels.lanes import RuleError
from workbench.kernels.layout import ARM_FEATURE_COUNT, Constants, Floats, Layout, Shapes
from workbench.kernels.memory import KernelRule
from workbench.kernels.reach import users_code_reads
from workbench.testbeds import Problem, Testbed
from workbench.testbeds.python import HostedTestbed
from workbench.testbeds.rules import TestbedRules, no_noise, no_rows, stay
from workbench.testbeds.worlds.base import optimal_values_of

# A table can take megabytes, so the cells of a sweep that have the same table share one copy.
_with_tables: weakref.WeakValueDictionary[Hashable, Floats] = weakref.WeakValueDictionary()
_passed_luck_check: set[Hashable] = set()  # the kernels that have passed `check_luck`


def reads_horizon(testbed: Testbed) -> bool:
    """Tell whether a user's rule of the testbed reads `s.horizon`."""
    return testbed.is_users_own() and users_code_reads("horizon", testbed.rules())


def _fixed_arms(problem: Problem) -> int:
    """Return the number of arms to compile in, or 0. No setting changes a world's arms."""
    return problem.arms if problem.has_states else 0


def _layout(
    run_fields: tuple[str, ...],
    arm_fields: tuple[str, ...],
    shapes: Shapes,
    values: Constants,
    problem: Problem,
    checked: bool,
    reads_horizon: bool,
    reads_arm_features: bool = True,
) -> tuple[Layout, Constants]:
    """Return a part's layout and constants, with those that the engine adds for this problem.

    Only a rule that reads the horizon gets it, so that any other run can go on when steps change.
    Likewise, an agent that ignores the arms' features keeps its usual kernel.
    """
    if reads_horizon and "horizon" not in (*run_fields, *arm_fields, *shapes, *values):
        values = {**values, "horizon": problem.horizon}
    if problem.arm_features and reads_arm_features:
        values = {**values, ARM_FEATURE_COUNT: problem.arm_features}
    layout = Layout.of(run_fields, arm_fields, shapes, values, checked)
    return replace(layout, has_offers=problem.has_offers, has_states=problem.has_states), values


@dataclass(frozen=True, eq=False)
class Part:
    """The memory layout, constants and kernel of a testbed, an agent or a stopping rule.

    `vectors` is the size of its state.
    """

    name: str
    layout: Layout
    packed: Floats  # the constants, without an agent's table
    vectors: int

    @property
    def constants(self) -> Floats:
        """The array that the rules read their parameters from."""
        return self.packed

    def rule(self) -> KernelRule:
        """Return the kernel as a Python function."""
        raise NotImplementedError

    def kernel(self) -> Kernel:
        """Return the compiled kernel. Raise `InputError` if a user's rule has a mistake."""
        try:
            kernel = compiled(self.rule())
        except RuleError as error:
            raise InputError(f"{self.name} cannot be compiled: {error}") from error
        if self.layout.checked:
            # A parameter that is switched on or off may lead a rule to other draws.
            variant = kernel.address, (self.packed != 0).tobytes()
            if variant not in _passed_luck_check:
                self.check_luck()
                _passed_luck_check.add(variant)
        return kernel

    def check_luck(self) -> None:
        """Raise `InputError` if a user's rule uses the same random bits for two draws."""


@dataclass(frozen=True, eq=False)
class TestbedPart(Part):
    """A testbed's memory layout, constants and rules, in the form that the engine runs."""

    problem: Problem
    rules: TestbedRules
    batch: int
    delay: int
    is_users_own: bool
    hosted: HostedTestbed | None  # if plain Python takes the place of its rules
    own_rules: Mapping[str, str]  # the file and line of each rule that a user wrote
    declared_sd: float  # the largest sd of a reward, if a user's testbed declares it; else NaN

    @classmethod
    def of(cls, cell: Cell) -> "TestbedPart":
        """Return the part for a cell's testbed."""
        testbed, problem = cell.testbed, cell.problem
        shapes, given = testbed.shapes(), testbed.values()
        if (truth := optimal_values_of(testbed, problem)) is not None:
            given = {**given, "optimal_values": truth.ravel()}
        layout, values = _layout(
            TESTBED.run_fields,
            TESTBED.arm_fields + testbed.all_arm_fields(),
            shapes,
            given,
            problem,
            checked=testbed.is_users_own(),
            reads_horizon=reads_horizon(testbed),
        )
        # With states, a mean is the value of all that follows a pull, and not its reward's mean.
        pays_its_means = bool(testbed.own_rules()) and not problem.has_states
        return cls(
            f"the testbed {testbed.kind}",
            layout,
            layout.pack(problem.arms, shapes, values),
            layout.vectors(problem.arms, shapes),
            problem,
            testbed.rules(),
            testbed.batch,
            testbed.delay,
            testbed.is_users_own(),
            testbed if isinstance(testbed, HostedTestbed) else None,
            testbed.own_rules(),
            testbed.largest_sd() if pays_its_means else math.nan,
        )

    @property
    def arms(self) -> int:
        return self.problem.arms

    @property
    def features(self) -> int:
        """The length of the context."""
        return self.problem.features

    @property
    def _enters_one_hot(self) -> bool:
        return self.problem.has_states and self.problem.is_one_hot

    def rule(self) -> KernelRule:
        checks_means = bool(self.own_rules) and not self.hosted
        return testbed_kernel(
            self.layout, self.rules, checks_means, self._enters_one_hot, _fixed_arms(self.problem)
        )

    def check_luck(self) -> None:
        check_luck(self.name, self.rules, self.layout, self.constants, self.vectors, self.problem)

    def place_of(self, rule: str) -> str:
        """Return the file and line of the user's `pay` or `move`, for a message."""
        return self.own_rules.get(rule, "in its rules")

    @property
    def moves(self) -> bool:
        """Whether the driver must call the testbed before each step."""
        return self.rules.move is not stay or self.rules.has_offers or self.rules.has_states

    @property
    def pays_by_noise(self) -> bool:
        """Whether a reward follows from the mean and the noise, with no call of `pay`."""
        return self.rules.noise is not no_noise and not self.rules.has_states

    @property
    def is_log(self) -> bool:
        """Whether the testbed replays a log, using only rows that match the agent's choice."""
        return self.rules.next_row is not no_rows

    @functools.cached_property
    def key(self) -> Hashable:
        """A cache key, which is equal for testbeds that give the same results."""
        numbers = hashlib.blake2b(self.constants.data).digest()
        python = self.hosted and self.hosted.unnamed()
        sizes = self.arms, self.features, self.batch, self.delay
        return numbers, python, self.rules, sizes, self._enters_one_hot


@dataclass(frozen=True, eq=False)
class StopPart(Part):
    """A stopping rule's memory layout, constants and rules, in the form that the engine runs."""

    rules: StopRules

    @classmethod
    def of(cls, stopping: Stopping, arms: int) -> "StopPart":
        layout = Layout.of(stopping.run_fields, stopping.arm_fields, {}, stopping.constants)
        constants = layout.pack(arms, {}, stopping.constants)
        return cls("a stopping rule", layout, constants, layout.vectors(arms, {}), stopping.rules)

    def rule(self) -> KernelRule:
        return stop_kernel(self.layout, self.rules)


def _laid_out(
    agent: Agent, problem: Problem, table: Floats | tuple[()]
) -> tuple[Layout, Shapes, Constants]:
    shapes = agent.shapes(problem)
    values = agent.values(problem)
    if isinstance(agent, Tabled):
        values = values | {"table": table}
    run_fields = AGENT.run_fields + tuple(agent.run_fields)
    arm_fields = AGENT.arm_fields + tuple(agent.arm_fields)
    if agent.has_copies():
        run_fields += per_segment.RUN_FIELDS
        one_copy = Layout(run_fields, arm_fields)
        if problem.has_states:
            values = values | per_state.copies_values(agent, one_copy, problem.arms)
            added = per_state.copies_shapes(one_copy, problem.arms, shapes, problem.segments)
        else:
            values = values | per_segment.copies_values(one_copy, problem.arms)
            size = one_copy.vectors(problem.arms, shapes)
            added = per_segment.copies_shapes(size, problem.segments)
        shapes = {**shapes, **added}
    layout, constants = _layout(
        run_fields,
        arm_fields,
        shapes,
        values,
        problem,
        checked=agent.is_users_own(),
        reads_horizon=(
            not is_built_in(type(agent)) and users_code_reads("horizon", agent.rules(problem))
        ),
        reads_arm_features=agent.reads_arm_features(),
    )
    return layout, shapes, constants


@dataclass(frozen=True, eq=False)
class AgentPart(Part):
    """An agent's memory layout, constants and rules for one problem, as the engine runs them."""

    agent: Agent
    problem: Problem
    stop: StopPart | None

    @classmethod
    def of(cls, cell: Cell) -> "AgentPart":
        """Return the part for a cell's agent."""
        agent, problem = cell.agent, cell.problem
        layout, shapes, values = _laid_out(agent, problem, table=())
        stopping = agent.stopping(problem)
        return cls(
            cell.label,
            layout,
            layout.pack(problem.arms, shapes, values),
            layout.vectors(problem.arms, shapes),
            agent,
            problem,
            StopPart.of(stopping, problem.arms) if stopping else None,
        )

    @functools.cached_property
    def constants(self) -> Floats:
        """The agent's constants, including its lookup table, which is computed on first use."""
        agent, problem = self.agent, self.problem
        if not isinstance(agent, Tabled):
            return self.packed
        constants = _with_tables.get(self.key)
        if constants is None:
            layout, shapes, values = _laid_out(agent, problem, agent.table(problem))
            constants = layout.pack(problem.arms, shapes, values)
            _with_tables[self.key] = constants
        return constants

    @property
    def rules(self) -> Rules:
        """The agent's rules, wrapped to keep a copy for each segment if it asks for that."""
        rules = self.agent.rules(self.problem)
        with_copies = per_state.rules_of if self.problem.has_states else per_segment.rules_of
        return with_copies(self.agent, rules) if self.agent.has_copies() else rules

    def state_rows(self) -> tuple[range, range]:
        """Return two ranges of the vectors that hold the agent's values for each state.

        The first range belongs to a block's first run, and the second to its other runs.
        """
        if not (self.problem.has_states and self.agent.has_copies()):
            return range(0), range(0)
        start, (size,) = self.layout.place(per_state.COPIES, self.problem.arms, self.packed)
        middle = start + per_state.vectors_in_use(size, self.problem.segments)
        return range(start, middle), range(middle, self.vectors)

    def rule(self) -> KernelRule:
        return agent_kernel(self.layout, self.rules, _fixed_arms(self.problem))

    def check_luck(self) -> None:
        if not is_built_in(type(self.agent)):  # a formula never reuses random bits
            state = self.layout, self.constants, self.vectors
            check_luck(self.name, self.rules, *state, self.problem)

    def _observed_vectors(self) -> int:
        """Return how many vectors of the observation the agent may read in `learn`."""
        agent, problem = self.agent, self.problem
        whole = observation_vectors(problem)
        has_own_copy = agent.traits.fits_regressions and problem.has_steady_features
        if problem.arm_features and agent.reads_arm_features() and not has_own_copy:
            return whole
        if problem.has_offers:
            return whole - observation_sizes(problem)["arm_features"]
        return agent.context_vectors(problem)

    def needs(self, testbed: TestbedPart) -> Needs:
        """Return the memory that the agent needs on this testbed."""
        plain = self.layout.plain_vectors(testbed.arms)
        naming = self.agent.naming_field
        is_late = testbed.batch + testbed.delay > 1
        observed = self._observed_vectors()
        return Needs(
            stop=self.stop.vectors if self.stop else 0,
            run_fields=len(self.layout.run_fields),
            plain=plain,
            own=self.vectors,
            aside=plain if testbed.is_log and observed else 0,
            late_context=observed if is_late else 0,
            naming_field=self.layout.start_of(naming, testbed.arms) if naming else None,
        )

    @functools.cached_property
    def key(self) -> Hashable:
        """A cache key, which is equal for agents that give the same results."""
        python = self.agent.essence() if isinstance(self.agent, Hosted) else None
        stop = (self.stop.rules, self.stop.constants.tobytes()) if self.stop else None
        return self.rules, self.layout, self.packed.tobytes(), python, stop
