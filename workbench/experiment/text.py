"""Writes an experiment as TOML: as new text, or by editing a file so that its comments are kept."""

import contextlib
import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench.agents import AGENTS
from workbench.base.declare import InputError, Kinds
from workbench.base.declare.kinds import plain_key
from workbench.experiment.description import FORMAT, Experiment
from workbench.testbeds import TESTBEDS

Data = Mapping[str, Any]
_LISTS: dict[str, Kinds[Any]] = {"testbeds": TESTBEDS, "agents": AGENTS}
_HEADER = re.compile(r"""\s*\[\[?\s*["']?(testbeds?|agents)["']?\s*\]""", re.IGNORECASE)
STRING_OR_COMMENT = re.compile(
    r"""(?s:"{3}.*?"{3}|'{3}.*?'{3})|"(?:\\.|[^"\\\n])*"|'[^'\n]*'"""
    r"|#[\t -~\xa0-\U0010ffff]*"
)


def toml_value(value: Any) -> str:
    """Return a value as TOML on one line."""
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_toml_lines(value))} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False)  # for what an experiment holds, JSON is TOML


def _toml_lines(table: Mapping[str, Any]) -> list[str]:
    return [
        f"{key if key.isascii() else toml_value(key)} = {toml_value(value)}"
        for key, value in table.items()
    ]


def _fresh_table(header: str, table: Data) -> str:
    return "\n".join([header, *_toml_lines(table), ""])


def fresh_text(data: Data) -> str:
    """Return an experiment's data as new TOML text. Nested tables, such as sweeps, are inline."""
    head = {key: value for key, value in data.items() if key not in ("testbed", *_LISTS)}
    tables = [_fresh_table("[testbed]", data["testbed"])] if "testbed" in data else []
    tables += [_fresh_table(f"[[{name}]]", one) for name in _LISTS for one in data.get(name, ())]
    return "\n".join([*_toml_lines(head), "", *tables])


def revised_text(earlier: str, data: Data) -> str:
    """Edit the TOML text `earlier` so that it holds `data`, keeping its comments and layout."""
    newline = "\r\n" if "\r\n" in earlier else "\n"
    earlier = earlier.replace("\r\n", "\n").replace("\r", "\n")
    with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
        text = _revised(earlier, data)
        if _meaning(tomllib.loads(text)) == _meaning(data):
            return text.replace("\n", newline)
    # The old text could not be edited in place, so write new text and keep only the comments.
    comments = [one for one in STRING_OR_COMMENT.findall(earlier) if one.startswith("#")]
    return "\n".join([*comments, fresh_text(data)]).replace("\n", newline)


def _meaning(data: Data) -> dict[str, Any]:
    """Return an experiment's data with the defaults filled in, so that two can be compared.

    Invalid parts are left as they are. No data file is read.
    """
    meant: dict[str, Any] = {key: Experiment.default(key) for key in Experiment.params()}
    meant["format"] = FORMAT
    meant |= {plain_key(key): value for key, value in data.items()}
    with contextlib.suppress(KeyError, InputError):
        meant["testbed"] = TESTBEDS.parse(meant["testbed"]).to_data()
    for name, kinds in _LISTS.items():
        if isinstance(meant.get(name), list):
            meant[name] = [_member_meaning(kinds, member) for member in meant[name]]
    return {key: value for key, value in meant.items() if value not in ("", None)}


def _member_meaning(kinds: Kinds[Any], member: Any) -> Any:
    with contextlib.suppress(InputError):
        return kinds.parse(member).to_data()
    return member


@dataclass
class _Section:
    """One part of a TOML file, with its comments: the top-level keys, a testbed or an agent."""

    name: str
    above: str
    body: str
    below: str

    def meaning(self) -> Any:
        meant = _meaning(tomllib.loads(self.body))
        if self.name in _LISTS:
            return meant[self.name][0]
        return meant["testbed"] if self.name else meant

    def revised(self, target: Data) -> str:
        import tomlkit

        document = tomlkit.parse(self.body)
        table: Any = next(iter(document.values())) if self.name else document
        _revise(table[0] if self.name in _LISTS else table, self.meaning(), target)
        return self.above + document.as_string() + self.below


def _sections(text: str) -> list[_Section]:
    """Split TOML text at the headers of its testbeds and agents.

    Comments above a header stay with that header. tomlkit would attach them to the previous table.
    """
    sections: list[_Section] = []
    name = above = ""
    lines: list[str] = []
    for line in re.findall(r".*\n", text if text.endswith("\n") else text + "\n"):
        header = _HEADER.match(line)
        if header and _is_toml("".join(lines)):  # otherwise the line is inside a string
            next_above = _pop_while(lines, ("#",)) if sections or _has_keys(lines) else ""
            below = _pop_while(lines, ("#", ""))
            sections.append(_Section(name, above, "".join(lines), below))
            name = header[1].lower()
            above = next_above
            lines = []
        lines.append(line)
    below = _pop_while(lines, ("#", ""))
    return [*sections, _Section(name, above, "".join(lines), below)]


def _has_keys(lines: list[str]) -> bool:
    return any(line.strip()[:1] not in ("#", "") for line in lines)


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _pop_while(lines: list[str], starts: tuple[str, ...]) -> str:
    """Remove and return the last lines that begin with one of `starts`. "" is a blank line."""
    popped = ""
    while lines and lines[-1].strip()[:1] in starts:
        popped = lines.pop() + popped
    return popped


def _revised(earlier: str, data: Data) -> str:
    head, *sections = _sections(earlier)
    sections = _relisted(sections, "testbeds" in data)
    in_tables = {section.name for section in sections}
    head_text = head.revised({key: value for key, value in data.items() if key not in in_tables})
    if not head.body and head.below:  # new keys go under the file's opening comments
        head_text = head.below + head_text.removesuffix(head.below)
    groups = dict.fromkeys(section.name for section in sections)
    texts = []
    for name in groups:
        own = [section for section in sections if section.name == name]
        if name in _LISTS:
            texts += _revised_members(own, data[name])
        else:
            texts.append(own[0].revised(data[name]))
    if sections and all(one.below for one in sections[:-1]):  # tables have blank lines between
        texts = [text.rstrip("\n") + "\n\n" for text in texts]
    return (head_text + "".join(texts)).rstrip("\n") + "\n"


def _relisted(sections: list[_Section], is_listed: bool) -> list[_Section]:
    """If `is_listed`, change a [testbed] header to [[testbeds]], keeping the section's comments."""
    for section in sections:
        if section.name == "testbed" and is_listed:
            section.name = "testbeds"
            body = re.sub(r"(?im)^(\s*\[)testbed\.", r"\1testbeds.", section.body)
            section.body = _HEADER.sub("[[testbeds]]", body, count=1)
    return sections


def _revised_members(sections: list[_Section], members: list[Data]) -> list[str]:
    """Return the TOML for each agent or testbed in `members`.

    Each is written by editing the most similar old section, so that it keeps its comments.
    """
    meanings = [section.meaning() for section in sections]
    pairs = [
        (-_likeness(meant, member), abs(old - new), old, new)
        for old, meant in enumerate(meanings)
        for new, member in enumerate(members)
        if _likeness(meant, member)
    ]
    texts: dict[int, str] = {}
    taken: set[int] = set()
    for _, _, old, new in sorted(pairs):
        if old not in taken and new not in texts:
            taken.add(old)
            texts[new] = sections[old].revised(members[new])
    header = f"[[{sections[0].name}]]"
    return [texts.get(at) or _fresh_table(header, one) for at, one in enumerate(members)]


def _likeness(meant: Data, member: Data) -> int:
    """Score how similar two agents or testbeds are: 0 if they share neither a name nor a kind."""
    if member.get("name") and member["name"] == meant.get("name"):
        return 1000
    if member["kind"] != meant.get("kind"):
        return 0
    return sum(meant.get(key) == value for key, value in member.items())


def _revise(table: Any, meant: Data, target: Data) -> None:
    """Edit a tomlkit table in place so that it holds the values in `target`.

    `meant` is the table's current values with defaults filled in. Unchanged keys are not touched.
    """
    written = {plain_key(key): key for key in table}
    known = {plain_key(key) for key in target}
    for key, spelt in written.items():
        if key not in known:
            del table[spelt]
    # If the kind changes, so do the defaults, and an omitted key may have to be written out.
    is_same_kind = all(meant.get(tag) == target.get(tag) for tag in ("kind", "draw", "schedule"))
    for key, value in target.items():
        spelt = written.get(plain_key(key))
        if key in meant and meant[key] == value and (spelt or is_same_kind):
            continue
        if spelt is None:
            table[key] = _item(value)
        else:
            _replace(table, spelt, meant.get(key), value)


def _replace(holder: Any, place: str | int, meant: Any, value: Any) -> None:
    """Set a value. Tables and lists are changed in place, which keeps the comments inside them."""
    old = holder[place]
    if all(isinstance(one, Mapping) for one in (old, meant, value)):
        _revise(old, meant, value)
    elif all(isinstance(one, list) for one in (old, meant, value)):
        for at, item in enumerate(value):
            if at >= len(old):
                old.append(_item(item))
            elif meant[at] != item:
                _replace(old, at, meant[at], item)
        while len(old) > len(value):
            del old[len(old) - 1]
    else:
        holder[place] = _item(value)


def _item(value: Any) -> Any:
    import tomlkit

    return tomlkit.value(toml_value(value))
