"""Checks that Qt can start. If it cannot, Qt aborts the process and raises no exception."""

import contextlib
import ctypes
import os
import sys

from workbench.base.declare import InputError

# Each library that Qt needs, with the package that provides it on Debian and Ubuntu.
FOR_PICTURES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_SEARCH_SYSTEM32 = 0x800


def missing_packages(libraries: dict[str, str]) -> list[str]:
    """Return the packages of those `libraries` that cannot be loaded. Only Linux is checked."""
    if sys.platform != "linux":
        return []
    missing = []
    for library, package in libraries.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def require_qt(display: bool) -> None:
    """Raise `InputError` if Qt cannot start. `display` says whether a window is to be opened."""
    if sys.platform == "win32":
        # Qt needs the ICU of Windows, but would find conda's first, which lacks its functions.
        with contextlib.suppress(OSError):
            ctypes.CDLL("icuuc.dll", winmode=_SEARCH_SYSTEM32)
    platform = os.environ.get("QT_QPA_PLATFORM") or os.environ.get("WAYLAND_DISPLAY") or "xcb"
    uses_x11 = display and sys.platform == "linux" and platform == "xcb"
    no_display = InputError(
        "there is no display to open the window on; "
        "`bandit-workbench run EXPERIMENT --out DIR --png` works without one"
    )
    if uses_x11 and not os.environ.get("DISPLAY"):
        raise no_display
    if missing := missing_packages(FOR_PICTURES | (FOR_X11 if uses_x11 else {})):
        raise InputError(
            "Qt needs system libraries that are missing; on Debian or Ubuntu: "
            f"sudo apt-get install {' '.join(missing)}"
        )
    if uses_x11 and not _x_server_answers():
        raise no_display
