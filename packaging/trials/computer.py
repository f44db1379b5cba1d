"""What a trial needs of the computer that it installs the app on."""

import abc
import sys
from pathlib import Path


def expect(holds: object, claim: str) -> None:
    """Report a claim that holds, or exit if it does not."""
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


class Computer(abc.ABC):
    """A real or an emulated computer. Its paths are as the trial sees them."""

    app: Path  # the folder that the app is installed in
    site_packages: Path
    documents: Path
    user_data: Path
    cache: Path

    @abc.abstractmethod
    def install(self, file: Path) -> None:
        """Install the app, or upgrade it."""

    @abc.abstractmethod
    def uninstall(self) -> None:
        """Remove the app, and check that the system has no trace of it."""

    @abc.abstractmethod
    def open_window(self) -> None:
        """Open the app as a click on its icon does, and wait until it has quit."""

    @abc.abstractmethod
    def command(self, *arguments: str) -> None:
        """Run the installed command bandit-workbench."""

    def path(self, path: Path) -> str:
        """Return a path as the installed app sees it."""
        return str(path)

    def give_to_user(self, folder: Path) -> None:  # noqa: B027
        """Let the app's user write in a folder that the trial has made."""
