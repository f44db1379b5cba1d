"""The colours of the light and the dark look, of agents and of arms."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.testbeds.tie_game import COLOURS as TIE_COLOURS

TYPEFACE = "Inter"
# The first six are Okabe and Ito's, which stay distinct in common kinds of colour blindness.
AGENT_COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
    "#6f4fc2", "#8c6d31", "#a8234f", "#6b7a8f", "#7a9a01", "#00838f",
)  # fmt: skip
# Tinted greys, so that no arm is mistaken for an agent. Neighbours differ in lightness too.
_ARM_COLOURS = (
    "#66788f", "#b3a284", "#6f8f80", "#b596a6", "#7d7799", "#8fb0b5",
    "#96796d", "#a3ab85", "#5f8591", "#a3a5c4", "#87845f", "#c0a198",
)  # fmt: skip


def _channels(colour: str) -> list[int]:
    return [int(colour[at : at + 2], 16) for at in (1, 3, 5)]


@functools.lru_cache(maxsize=4096)
def blend(colour: str, other: str, share: float) -> str:
    """Return `colour` mixed with `other`. A `share` of 0 gives `colour`, and 1 gives `other`."""
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


def brightness(colour: str) -> float:
    """Return how bright a colour looks, from 0 to 1."""
    red, green, blue = _channels(colour)
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


@functools.lru_cache(maxsize=4096)
def ink_on(colour: str) -> str:
    """Return black or white, whichever is easier to read on this colour."""
    return "#10141a" if brightness(colour) > 0.5 else "#ffffff"


# On a map, colour alone identifies an arm. These hues lie between those of the agents.
_HUES = (
    "#7a6fe0", "#eda92b", "#22b0a6", "#e8608a", "#86b83f", "#4aa3e8",
    "#b9784a", "#c46fd6", "#7c8aa0", "#e2593f", "#c4bd3a", "#3f7f6b",
)  # fmt: skip


@dataclass(frozen=True)
class Theme:
    """The colours of one look, light or dark."""

    dark: bool
    paper: str  # behind plots and fields
    panel: str
    border: str
    grid: str
    ink: str
    muted: str
    accent: str
    lit: str  # behind a table's chosen row
    danger: str
    caution: str

    def legible(self, colour: str) -> str:
        """Return the colour, made lighter if it would be hard to see on a dark background."""
        lift = max(0.0, 0.58 - brightness(colour)) * 1.15 if self.dark else 0.0
        return blend(colour, "#ffffff", lift)

    def lettering(self, colour: str) -> str:
        """Return a line's colour, moved towards the text colour until it is readable as text."""
        lacking = 0.62 - brightness(colour) if self.dark else brightness(colour) - 0.42
        return blend(colour, self.ink, min(max(1.8 * lacking, 0.0), 0.7))

    def band_opacity(self, bands: int) -> float:
        """Return the opacity for error bands, which is lower the more `bands` a plot has."""
        return min(0.15, 0.4 / bands) * (1.35 if self.dark else 1)

    @property
    def quiet(self) -> str:
        """A grey for marks that need no colour of their own."""
        return "#7f8da1" if self.dark else "#8b99ad"

    def faded(self, colour: str, share: float = 0.6) -> str:
        """Return the colour mixed with the background. A `share` of 1 gives the background."""
        return blend(colour, self.paper, share)


LIGHT = Theme(
    dark=False,
    paper="#ffffff",
    panel="#f3f5f8",
    border="#d5dae2",
    grid="#eceff3",
    ink="#1d2430",
    muted="#5d6878",
    accent="#1766c2",
    lit="#fff1c2",
    danger="#c22a2a",
    caution="#8a5a00",
)
DARK = Theme(
    dark=True,
    paper="#171b22",
    panel="#21262f",
    border="#3a4250",
    grid="#272d38",
    ink="#e6e9ef",
    muted="#9ca7b8",
    accent="#62a8f5",
    lit="#463d1c",
    danger="#ff8a80",
    caution="#f0c05a",
)


def agent_colours(given: Sequence[str | None]) -> list[str]:
    """Return a colour for each agent: the given one, or for None the next unused default."""
    taken = {colour.lower() for colour in given if colour}
    free = itertools.cycle([one for one in AGENT_COLOURS if one not in taken] or AGENT_COLOURS)
    return [colour.lower() if colour else next(free) for colour in given]


def setting_colours(agents: Sequence[str], owners: Sequence[int]) -> list[str]:
    """Return a colour for each setting of a sweep, so that no two curves look alike.

    `agents` are the agents' colours, and `owners` has the index of each setting's agent. An agent's
    first setting keeps its colour, and the others take colours that no agent has.
    """
    spare = iter(agent_colours([*agents, *[None] * len(owners)])[len(agents) :])
    return [next(spare) if one in owners[:at] else agents[one] for at, one in enumerate(owners)]


def arm_colours(names: Sequence[str], arms: Sequence[int], theme: Theme) -> list[str]:
    """Return colours for the arms that a plot shows. Up to twelve arms all differ."""
    if tuple(names) == TIE_COLOURS:
        return [theme.legible(("#c2188f", "#2563d6")[arm]) for arm in arms]
    many = len(names) > len(_ARM_COLOURS) >= len(arms)
    places = range(len(arms)) if many else arms
    return [_ARM_COLOURS[place % len(_ARM_COLOURS)] for place in places]


def hue(arm: int) -> str:
    """Return an arm's colour on a map."""
    return _HUES[arm % len(_HUES)]


def wash(arm: int, theme: Theme) -> str:
    """Return a pale shade of an arm's colour on a map, to lie behind dots and text."""
    return theme.faded(hue(arm), 0.3 if theme.dark else 0.28)
