"""The symbols that the agents' rules share."""

from workbench.base.declare.notation import Maths

_SHARED = {
    "A": "the arm that is pulled",
    "a": "any one arm",
    "k": "the number of arms",
    "t": "the step, counted from 1",
    "R": "the reward",
    "x": "the reward, scaled to lie from 0 to 1",
    "N": "how many rewards the arm has given",
    "Q": "the agent's estimate of the arm's mean reward",
    "m": "the mean of the arm's rewards",
    "V": "the variance of the arm's rewards",
    "W": "the width of the range of the rewards",
    "π": "each arm's probability of being pulled",
    "e": "1 for the arm in the brackets, and 0 for every other",
    "θ": "a guess at the arm's mean, drawn from its posterior",
    "argmax": "the arm for which this is largest; chance breaks a tie",
    "argmin": "the arm for which this is smallest; chance breaks a tie",
    "softmax": "exp of each value, divided by the sum of them all",
    "kl": "the Kullback–Leibler divergence: how unlike two means make their rewards",
    "exp": "the exponential function",
    "max": "the largest",
    "min": "the smallest",
    "ln": "the natural logarithm",
    "∝": "in proportion to; the probabilities sum to 1",
    "∼": "is drawn from",
    "←": "becomes",
}


def rule(*lines: str, **meanings: str) -> Maths:
    """Return an agent's formula for display, from lines of TeX.

    `meanings` explains the symbols that are not among the shared ones.
    """
    return Maths(*lines, **(_SHARED | meanings))
