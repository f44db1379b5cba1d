"""A testbed, an agent and a stopping rule, each worked out into what the driver needs."""

import functools
import hashlib
import math
import weakref
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from workbench.agents import Agent, per_segment
from workbench.agents.optimal.tables import Tabled
from workbench.agents.python import Hosted
from workbench.agents.rules import Rules
from workbench.agents.stopping.contract import Stopping, StopRules
from workbench.base.declare import InputError
from workbench.base.declare.origin import is_built_in
from workbench.engine.addresses import Needs
from workbench.engine.agent_kernel import agent_kernel
from workbench.engine.contract import AGENT, TESTBED
from workbench.engine.luck_check import check_luck
from workbench.engine.stop_kernel import stop_kernel
from workbench.engine.testbed_kernel import testbed_kernel
from workbench.experiment import Cell
from workbench.kernels.compiler import Kernel, compiled
from workbench.kernels.lanes import RuleError
from workbench.kernels.layout import Constants, Floats, Layout, Shapes
from workbench.kernels.memory import KernelRule
from workbench.testbeds import Problem, Testbed
from workbench.testbeds.python import HostedTestbed
from workbench.testbeds.rules import TestbedRules, no_noise, offer_nothing, stay

# A sweep of the testbed has many cells with one table, which can take megabytes.
_with_tables: weakref.WeakValueDictionary[Hashable, Floats] = weakref.WeakValueDictionary()
_sound_luck: set[Hashable] = set()  # the kernels that have passed `check_luck`


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    layout: Layout
    packed: Floats  # the constants, short of any table
    vectors: int

    @property
    def constants(self) -> Floats:
        return self.packed

    def rule(self) -> KernelRule:
        raise NotImplementedError

    def kernel(self) -> Kernel:
        try:
            kernel = compiled(self.rule())
        except RuleError as error:
            raise InputError(f"{self.name} cannot be compiled: {error}") from error
        if self.layout.checked:
            # A parameter that is switched on or off may lead a rule to other draws.
            variant = kernel.address, (self.packed != 0).tobytes()
            if variant not in _sound_luck:
                self.check_luck()
                _sound_luck.add(variant)
        return kernel

    def check_luck(self) -> None:
        """Refuse a user's rule that makes two draws from the same luck."""


@dataclass(frozen=True, eq=False)
class TestbedPart(Part):
    rules: TestbedRules
    arms: int
    features: int
    batch: int
    delay: int
    is_users_own: bool
    hosted: HostedTestbed | None  # if plain Python takes the place of its rules
    own_rules: Mapping[str, str]  # the file and line of `pay` and `move`, if a user wrote them
    declared_sd: float  # the most that a reward's can be; NaN unless a user's testbed declares it

    @classmethod
    def of(cls, testbed: Testbed) -> "TestbedPart":
        arms = testbed.arm_count()
        shapes = testbed.shapes()
        values = testbed.values()
        layout = Layout.of(
            TESTBED.run_fields,
            TESTBED.arm_fields + testbed.all_arm_fields(),
            shapes,
            values,
            checked=testbed.is_users_own(),
        )
        return cls(
            f"the testbed {testbed.kind}",
            layout,
            layout.pack(arms, shapes, values),
            layout.vectors(arms, shapes),
            testbed.rules(),
            arms,
            testbed.feature_count(),
            testbed.batch,
            testbed.delay,
            testbed.is_users_own(),
            testbed if isinstance(testbed, HostedTestbed) else None,
            testbed.own_rules(),
            testbed.largest_sd() if testbed.own_rules() else math.nan,
        )

    def rule(self) -> KernelRule:
        return testbed_kernel(self.layout, self.rules, bool(self.own_rules) and not self.hosted)

    def check_luck(self) -> None:
        sizes = self.vectors, self.arms, self.features
        check_luck(self.name, self.rules, self.layout, self.constants, *sizes)

    def place_of(self, rule: str) -> str:
        return self.own_rules.get(rule, "in its rules")

    @property
    def moves(self) -> bool:
        return self.rules.move is not stay

    @property
    def pays_by_noise(self) -> bool:
        return self.rules.noise is not no_noise

    @property
    def offers(self) -> bool:
        return self.rules.offer is not offer_nothing

    @functools.cached_property
    def key(self) -> Hashable:
        """Equal for testbeds that give the same numbers."""
        numbers = hashlib.blake2b(self.constants.data).digest()
        python = self.hosted and self.hosted.unnamed()
        return numbers, python, self.rules, self.arms, self.features, self.batch, self.delay


@dataclass(frozen=True, eq=False)
class StopPart(Part):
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
        values = values | per_segment.copies_values(one_copy, problem.arms)
        size = one_copy.vectors(problem.arms, shapes)
        shapes = {**shapes, **per_segment.copies_shapes(size, problem.segments)}
    layout = Layout.of(run_fields, arm_fields, shapes, values, checked=agent.is_users_own())
    return layout, shapes, values


@dataclass(frozen=True, eq=False)
class AgentPart(Part):
    agent: Agent
    problem: Problem
    stop: StopPart | None

    @classmethod
    def of(cls, cell: Cell) -> "AgentPart":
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
        """A table is worked out only now, when a run needs it. It then travels with the part."""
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
        rules = self.agent.rules(self.problem)
        return per_segment.rules_of(self.agent, rules) if self.agent.has_copies() else rules

    def rule(self) -> KernelRule:
        return agent_kernel(self.layout, self.rules)

    def check_luck(self) -> None:
        if not is_built_in(type(self.agent)):  # a formula forks its luck by itself
            sizes = self.vectors, self.problem.arms, self.problem.features
            check_luck(self.name, self.rules, self.layout, self.constants, *sizes)

    def needs(self, testbed: TestbedPart) -> Needs:
        plain = self.layout.plain_vectors(testbed.arms)
        naming = self.agent.naming_field
        is_late = testbed.batch + testbed.delay > 1
        return Needs(
            stop=self.stop.vectors if self.stop else 0,
            run_fields=len(self.layout.run_fields),
            plain=plain,
            own=self.vectors,
            aside=plain if testbed.offers and self.agent.context_vectors(self.problem) else 0,
            late_context=self.agent.context_vectors(self.problem) if is_late else 0,
            naming_field=self.layout.start_of(naming, testbed.arms) if naming else None,
        )

    @functools.cached_property
    def key(self) -> Hashable:
        """Equal for agents that give the same numbers. It holds the horizon if a rule uses that."""
        python = self.agent.essence() if isinstance(self.agent, Hosted) else None
        stop = (self.stop.rules, self.stop.constants.tobytes()) if self.stop else None
        return self.rules, self.layout, self.packed.tobytes(), python, stop
