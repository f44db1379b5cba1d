"""An agent that runs as fast as the built-in ones. Load it like any other agent file:

    bandit-workbench run my-experiment.toml --plugin compiled_agent.py

Its rules are compiled, and each value in them holds several runs side by side. So a choice that
differs between runs is written `where(condition, a, b)`, not `if`, and the maths comes from
`workbench.compiled`, not from `math` or NumPy.
"""

import workbench
from workbench.compiled import INF, Agent, fork, log, pick_largest, sqrt, uniform, where


class BoltzmannGumbel(Agent):
    """Softmax with a temperature per arm, which cools as the arm is pulled."""

    kind = "boltzmann-gumbel"
    title = "Boltzmann–Gumbel"
    rule_text = "A = argmax m(a) + c·Z(a) / √N(a), Z(a) ~ Gumbel"

    # State that the rules keep, as `s.mean[a]`. It starts at 0. `run_fields` have one value a run.
    # The engine adds `s.n` and `s.total` per arm, and `s.score` for the numbers behind a choice.
    arm_fields = ("mean",)
    score_name = "Draw"

    # The rules read a parameter as `s.c`. Changing it compiles nothing.
    c: float = workbench.param(0.5, "Weight of the noise.", low=0, slider=workbench.Slider(0, 3))

    @staticmethod
    def choose(s, t, luck):
        for a in range(s.arms):
            # `luck` is good for one draw; `fork` makes as many independent ones as are needed.
            gumbel = -log(-log(uniform(fork(luck, a))))
            s.score[a] = where(s.n[a] > 0, s.mean[a] + s.c * gumbel / sqrt(s.n[a]), INF)
        return pick_largest(s, s.score, luck)  # breaks ties at random

    @staticmethod
    def learn(s, got):
        s.mean[got.arm] = got.mean
