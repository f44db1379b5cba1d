"""Listing the agents, and finding one by its name."""

from workbench.agents.base import AGENTS, Agent, Group


def catalogue() -> list[type[Agent]]:
    """Return every agent's class, in the order of the groups."""
    return sorted(AGENTS.members.values(), key=lambda agent: list(Group).index(agent.group))


def _letters(text: str) -> str:
    """Return the text's letters and digits in lower case, with ε spelt out."""
    spelt = text.casefold().replace("ε", "epsilon")
    return "".join(character for character in spelt if character.isalnum())


def search(text: str) -> list[type[Agent]]:
    """Return the agents whose name has every word of `text`.

    If there are none, search their descriptions and literature sources instead.
    """
    words = [_letters(word) for word in text.split()]

    def has_all(*texts: str) -> bool:
        return any(all(word in _letters(one) for word in words) for one in texts)

    agents = catalogue()
    named = [one for one in agents if has_all(one.kind, one.title, *vars(one).get("known_as", ()))]
    return named or [one for one in agents if has_all(f"{one.advice()} {one.source}")]
