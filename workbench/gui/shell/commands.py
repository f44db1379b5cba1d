"""Keeps the window's commands by name. One action serves a menu entry, button and shortcut."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMainWindow, QMenu

from workbench.gui.forms.entry import commit_typing
from workbench.widgets.look import has_icon, icon, look

Condition = Callable[[], Any]
IS_MAC = sys.platform == "darwin"
# Qt turns Ctrl into Cmd by itself. But Cmd+M minimises a window, and Del needs the Fn key.
_MAC_KEYS = {"Ctrl+M": "Ctrl+Shift+M", "Ctrl+Del": "Ctrl+Backspace"}


class Commands(QObject):
    """Holds the window's menus and commands. `commands[name]` returns a `QAction`."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}  # by title, without its "&"
        self._enabled: dict[str, Condition] = {}
        self._checked: dict[str, Condition] = {}
        look().changed.connect(self._on_look_changed)
        if IS_MAC:
            window.addAction("Minimise", QKeySequence("Ctrl+M"), window.showMinimized)
            window.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        """Let a focused text box handle Cmd+Backspace, in place of the window's shortcut."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_typing = isinstance(self._window.focusWidget(), QLineEdit)
            if is_typing and event.key() == Qt.Key.Key_Backspace:
                event.accept()
                return True
        return False

    def __getitem__(self, name: str) -> QAction:
        return self.actions[name]

    def menu(self, title: str, within: QMenu | None = None) -> QMenu:
        """Add a menu to the menu bar, or as a submenu of `within`, and return it."""
        made = QMenu(title, self._window)
        made.aboutToShow.connect(self.refresh)
        (within or self._window.menuBar()).addMenu(made)
        self.menus[title.replace("&", "")] = made
        return made

    def menu_on_demand(self, title: str, within: QMenu, fill: Callable[[QMenu], None]) -> QMenu:
        """Add a submenu that `fill` fills again each time it opens."""
        made = self.menu(title, within)
        made.setToolTipsVisible(True)
        made.aboutToShow.connect(made.clear)
        made.aboutToShow.connect(partial(fill, made))
        return made

    def add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        keys: str,
        do: Callable[[], Any],
        *,
        when: Condition | None = None,
        checked: Condition | None = None,
    ) -> QAction:
        """Add a command to a menu, and return its action.

        Args:
            menu: The menu that lists it.
            name: The name by which code finds it. An icon of this name is used, if there is one.
            text: The text of its menu entry.
            keys: Its shortcuts, separated by spaces.
            do: The function that carries it out.
            when: Tells whether the command is possible now.
            checked: Tells whether its entry has a tick.
        """
        action = QAction(text, self._window)
        self.actions[name] = action
        changed = _MAC_KEYS if IS_MAC else {}
        action.setShortcuts([QKeySequence(changed.get(key, key)) for key in keys.split()])
        help = action.iconText().rstrip("…")
        if keys:
            help += f"  ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})"
        action.setToolTip(help)
        action.setIconVisibleInMenu(False)
        if has_icon(name):
            action.setIcon(icon(name))
        action.triggered.connect(partial(self.perform, do))
        menu.addAction(action)
        if when:
            self._enabled[name] = when
        if checked:
            action.setCheckable(True)
            self._checked[name] = checked
        return action

    def add_choices(
        self,
        menu: QMenu,
        name: str,
        choices: Mapping[Any, str],
        choose: Callable[[Any], None],
        current: Callable[[], Any],
    ) -> None:
        """Add a menu entry for each choice, with a tick on the one that `current` returns.

        `choices` maps values to their texts. Each command is named like "theme dark": `name`, then
        value.
        """

        def is_current(value: Any) -> bool:
            return bool(current() == value)

        group = QActionGroup(self)
        for value, text in choices.items():
            ticked = partial(is_current, value)
            do = partial(choose, value)
            group.addAction(self.add(menu, f"{name} {value}", text, "", do, checked=ticked))

    def perform(self, do: Callable[[], Any], *_: object) -> None:
        """Accept any text that is being typed, and then call `do`."""
        commit_typing(self._window)
        do()
        self.refresh()

    def refresh(self) -> None:
        """Enable and tick each command according to its conditions."""
        for name, condition in self._enabled.items():
            self[name].setEnabled(bool(condition()))
        for name, condition in self._checked.items():
            self[name].setChecked(bool(condition()))

    def _on_look_changed(self) -> None:
        for name, action in self.actions.items():
            if has_icon(name):
                action.setIcon(icon(name))
        self.refresh()
