"""Asking about rewards that may not be one number for each pull, but words, counts or means."""

from workbench.base.declare import Answer, ask
from workbench.base.declare.errors import quoted
from workbench.data.model.entries import Entries, all_differ
from workbench.data.model.request import NONE
from workbench.data.proposing.proposal import propose_summaries
from workbench.data.tables import names
from workbench.data.tables.numbers import is_reward
from workbench.data.tables.table import Table, is_whole
from workbench.data.tables.vocabulary import words_in


def check_no_words(table: Table, at: int) -> None:
    """Raise a `Question` if the rewards are two words, unless both are like "yes" and "no"."""
    words, _ = words_in(table, at)
    if len(words) == 2 and not all(map(is_reward, words)):
        raise ask(
            "success",
            f"the rewards are {quoted(words[0])} and {quoted(words[1])}. Which counts as 1?",
            *(Answer(word, {"success": word}) for word in words),
        )


def check_not_tallied(table: Table, at: int, spare: list[int], entries: Entries) -> None:
    """Raise a `Question` if the rewards in column `at` may be counts of two outcomes."""
    periods = len(entries.period.names) if entries.period else 1
    if len(entries.index) > 2 * len(entries.arms.names) * periods:
        return
    if entries.reward.min() < 0 or entries.reward.max() <= 1 or not is_whole(entries.reward).all():
        return
    for other in spare:
        words, places = words_in(table, other)
        is_outcome = any(table.names[other] in family for family in names.REWARDS)
        if len(words) != 2 or not (is_outcome or any(word in names.FAILURES for word in words)):
            continue
        if all_differ(entries.cells(places[entries.index] == 0)):
            outcome, count = table.references([other, at])
            keys = {"reward": outcome, "weight": count}
            answers = [
                Answer(f"How often, and {word} is 1", keys | {"success": word}) for word in words
            ]
            if all(map(is_reward, words)):
                answers = [Answer("How often", keys)]
            reason = (
                f"{quoted(count)} may count how often each {quoted(outcome)} occurred. What is it?"
            )
            raise ask("weight", reason, *answers, Answer("One pull's reward", {"weight": NONE}))


def check_not_summaries(table: Table, at: int) -> None:
    """Raise a `Question` if the rewards in column `at` seem to be the means of groups.

    They do if other columns are named like a count and a standard deviation or variance.
    """
    keys = propose_summaries(table)
    if keys and keys["mean"] == table.reference(at):
        raise ask(
            "sd",
            f"{quoted(keys['mean'])} stands beside its spread. Does each row sum up many visitors?",
            Answer("Yes, it is their mean", {"reward": None, "rate": None, "weight": None} | keys),
            Answer("No", {"sd": NONE}),
        )
