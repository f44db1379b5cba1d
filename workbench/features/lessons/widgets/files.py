"""Lessons and their hand-ins on disk: opening, following edits, copying, checking, marking."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.base.declare import InputError
from workbench.features.lessons import LESSON_SUFFIX, USUAL_SEEDS
from workbench.features.lessons.answers import LessonAnswers
from workbench.features.lessons.authoring import WindowView, add_scene, copy_lesson, has_answers
from workbench.features.lessons.checking import lesson_faults
from workbench.features.lessons.includes import is_lesson_file
from workbench.features.lessons.lesson import Lesson
from workbench.features.lessons.lessons import find_lesson, is_built_in
from workbench.features.lessons.painting.hand_in import save_hand_in
from workbench.features.lessons.reading import read_lesson
from workbench.features.lessons.widgets.hand_in_dialog import HandInDialog
from workbench.features.lessons.widgets.marking import Marker
from workbench.widgets import preferences, prompts
from workbench.widgets.tasks import Task

_MOST_RECENT = 4
_KINDS = f"Lessons (*{LESSON_SUFFIX})"


def _recent_paths() -> list[str]:
    return [name for name in preferences.recall("lessons", list[str]()) if isinstance(name, str)]


def _remember(path: Path) -> None:
    paths = dict.fromkeys([str(path.absolute()), *_recent_paths()])
    preferences.remember(lessons=list(paths)[:_MOST_RECENT])
    preferences.remember_folder(path.parent)


class LessonFiles(QObject):
    """Does the Learn workspace's reading and writing in the background."""

    read = Signal(object)  # a Lesson that was asked for
    reread = Signal(object)  # the open Lesson, after its file was edited
    broken = Signal(object)  # the error that an edit brought
    told = Signal(str)  # a message for the status bar

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._lesson: Lesson | None = None
        self._reader = Task(self)
        self._reader.done.connect(self.read)
        self._reader.failed.connect(functools.partial(self._refuse, "It could not be opened."))
        self._rereader = Task(self)
        self._rereader.done.connect(self._on_reread)
        self._rereader.failed.connect(self.broken)
        self._checker = Task(self)
        self._checker.done.connect(self._on_checked)
        self._checker.failed.connect(self._on_check_failed)
        self._watcher = QFileSystemWatcher(self)
        self._edited = QTimer(self, singleShot=True, interval=200)  # editors save in several steps
        self._watcher.fileChanged.connect(lambda _: self._edited.start())
        self._edited.timeout.connect(self._reread)
        self._marker = Marker(window)
        self._marker.told.connect(self.told)
        self._writers: list[Task] = []

    def _refuse(self, attempt: str, error: Exception) -> None:
        prompts.complain(self._window, attempt, error)

    def browse(self) -> None:
        """Ask for a lesson's file, and open it."""
        start = preferences.last_folder()
        if path := prompts.file_to_open(self._window, "Open a lesson", start, _KINDS):
            self.open(path)

    def open(self, source: str | Path) -> None:
        """Read a lesson by its name or its file. The signal `read` follows."""
        self._reader.start(functools.partial(find_lesson, source))

    def recent(self) -> list[Lesson]:
        """Return the user's most recent lessons that can still be read."""
        found = []
        for name in _recent_paths():
            with contextlib.suppress(InputError):
                found.append(read_lesson(Path(name)))
        return found

    def follow(self, lesson: Lesson | None) -> None:
        """Note which lesson is open. A user's own is read again whenever its file changes."""
        self._lesson = lesson
        self._rereader.cancel()
        if self._watcher.files():
            self._watcher.removePaths(self._watcher.files())
        if lesson and not is_built_in(lesson.path):
            self._watch(lesson)
            _remember(lesson.path)

    def _watch(self, lesson: Lesson) -> None:
        """Watch a lesson's file and its includes. Qt forgets a file that an editor replaces."""
        paths = {str(path) for path in (lesson.path, *lesson.files) if path.exists()}
        if unwatched := set(filter(is_lesson_file, paths)) - set(self._watcher.files()):
            self._watcher.addPaths(list(unwatched))

    def _reread(self) -> None:
        if self._lesson and not is_built_in(self._lesson.path):
            self._watch(self._lesson)
            self._rereader.start(functools.partial(find_lesson, self._lesson.path))

    def _on_reread(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._watch(lesson)
        self.reread.emit(lesson)

    @property
    def is_writing(self) -> bool:
        return any(task.is_busy for task in self._writers)

    def _write(self, job: Callable[[], object], news: str) -> Task:
        """Start a write in a task of its own, so that no later write cancels it."""
        task = Task(self)
        task.done.connect(lambda _: self.told.emit(news))
        task.failed.connect(functools.partial(self._refuse, "It was not saved."))
        self._writers.append(task)
        task.start(job)
        return task

    def hand_in(self, answers: LessonAnswers) -> None:
        """Show what is unanswered, ask where to save the student's hand-in, and write it."""
        dialog = HandInDialog(self._window, answers)
        dialog.accepted.connect(lambda: self._save_hand_in(answers, dialog.number.text()))
        dialog.open()

    def _save_hand_in(self, answers: LessonAnswers, student_number: str) -> None:
        name = prompts.file_stem(f"{answers.lesson.title} {answers.student}")
        usual = preferences.last_folder() / f"{name}.pdf"
        if path := prompts.file_to_write(self._window, "Save your hand-in", usual):
            self.told.emit("Writing your hand-in…")
            job = functools.partial(save_hand_in, answers, student_number, path)
            self._write(job, f"Saved {path}")

    def mark(self) -> None:
        """Mark a folder of hand-ins for the open lesson."""
        if self._lesson:
            self._marker.mark(self._lesson)

    def save_copy(self) -> None:
        """Save a copy of the open lesson. If it has answers, ask whether it is for students."""
        if self._lesson is None:
            return
        students, editing = prompts.Button.Yes, prompts.Button.No
        purpose = editing
        if has_answers(self._lesson):
            question = "This lesson holds its questions' answers, which anyone can read in a copy."
            names = {students: "Leave Them Out, for Students", editing: "Keep Them, to Edit"}
            buttons = students | editing | prompts.Button.Cancel
            purpose = prompts.ask(self._window, question, buttons, students, names)
        if purpose == students:
            self._save_for_students(self._lesson)
        elif purpose == editing:
            self._save_to_edit(self._lesson)

    def _save_for_students(self, lesson: Lesson) -> None:
        usual = preferences.last_folder() / f"{lesson.name}-students{LESSON_SUFFIX}"
        if path := prompts.file_to_write(self._window, "Save the students' copy", usual):
            news = f"Saved {path}, without the answers. Mark with your own copy."
            self._write(functools.partial(copy_lesson, lesson, path, for_students=True), news)

    def _save_to_edit(self, lesson: Lesson) -> None:
        """Ask where to save a whole copy, and then open the copy."""
        usual = preferences.last_folder() / f"{lesson.name}{LESSON_SUFFIX}"
        if path := prompts.file_to_write(self._window, "Save a copy of the lesson", usual):
            news = f"Saved {path}. Edit it in any text editor: this page follows."
            task = self._write(functools.partial(copy_lesson, lesson, path), news)
            task.done.connect(lambda _: self.open(path))

    def save_scene(self, shown: Callable[[], WindowView]) -> None:
        """Add the window's experiment and plots as a scene to a lesson's file, new or old."""
        try:
            view = shown()
        except InputError as error:
            self._refuse("It was not saved.", error)
            return
        recent = _recent_paths()
        usual = (
            Path(recent[0]) if recent else preferences.last_folder() / f"My lesson{LESSON_SUFFIX}"
        )
        if path := choose_lesson_to_extend(self._window, usual):
            news = f"Added a scene to {path}. Write its words in any text editor."
            task = self._write(functools.partial(add_scene, path, view), news)
            task.done.connect(lambda _: _remember(path))

    def check(self) -> None:
        """Run every scene of the open lesson with many seeds, and report what fails."""
        if self._lesson:
            self.told.emit(f"Running every scene with {USUAL_SEEDS} seeds…")
            self._checker.start(functools.partial(lesson_faults, self._lesson, USUAL_SEEDS))

    def _on_check_failed(self, error: Exception) -> None:
        self.told.emit("")
        self._refuse("It could not be checked.", error)

    def _on_checked(self, faults: list[str]) -> None:
        if faults:
            self.told.emit("")
            prompts.tell(self._window, "\n\n".join(faults[:8]), "\n".join(faults[8:]))
        else:
            self.told.emit(f"Every scene works, and its checks hold for all {USUAL_SEEDS} seeds.")


def choose_lesson_to_extend(parent: QWidget, usual: Path) -> Path | None:
    """Ask for a lesson's file to add a scene to. The dialog does not warn of replacing it."""
    title = "Add the scene to a lesson, or name a new one"
    adding = QFileDialog.Option.DontConfirmOverwrite
    name, _ = QFileDialog.getSaveFileName(parent, title, str(usual), _KINDS, options=adding)
    if not name:
        return None
    return Path(name if name.lower().endswith(LESSON_SUFFIX) else name + LESSON_SUFFIX)
