"""The look of the Learn workspace, whose text grows with the window."""

from dataclasses import replace

from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.verdicts import right_colour
from workbench.figures.theme import Theme, blend
from workbench.widgets.look import letters, look

_LINE = 28  # the width of a line of text, in units of the font's size
_LONG_LINE, _LARGER = 54, 1.3  # where the text has the whole width


def typography_for(theme: Theme, width: int, density: float) -> Typography:
    """Choose the size of text for a workspace that is `width` pixels wide."""
    least = round(13 * look().magnification)
    pixels = min(max(round(width / 94), least), 28)
    return Typography(theme, pixels, _LINE * pixels, density)


def across_the_page(typography: Typography) -> Typography:
    """Return the larger type and longer lines of a scene that has nothing beside its text."""
    pixels = round(_LARGER * typography.pixels)
    return replace(typography, pixels=pixels, width=_LONG_LINE * pixels)


def style_sheet(typography: Typography) -> str:
    """Return the workspace's Qt style sheet."""
    t, size = typography.theme, typography.pixels - 1
    done = right_colour(t)
    step = letters(3.6)  # the width of a scene's round button
    return f"""
    #scene {{ background: {t.paper}; }}
    #header {{ background: {t.panel}; border-bottom: 1px solid {t.border}; }}
    #reading {{ border-right: 1px solid {t.border}; }}
    #reading QScrollArea {{ background: transparent; }}
    #foot {{ border-top: 1px solid {t.grid}; }}
    #foot QPushButton {{ font-size: {size}px; padding: {size // 2}px {size}px;
        border-radius: 6px; }}
    #foot #primary {{ background: {t.accent}; border-color: {t.accent}; color: {t.paper};
        font-weight: bold; min-width: {4 * size}px; }}
    #foot #primary:hover {{ background: {blend(t.accent, t.ink, 0.15)}; }}
    #foot #primary:focus {{ border-color: {t.ink}; }}
    #foot #primary:disabled {{ background: {t.grid}; border-color: {t.grid}; color: {t.muted}; }}
    #quiet, #foot #quiet {{ background: transparent; border-color: transparent; color: {t.muted};
        padding-left: 6px; padding-right: 6px; }}
    #quiet:hover, #quiet:focus, #foot #quiet:hover, #foot #quiet:focus {{ color: {t.accent}; }}
    #step {{ min-width: {step}px; max-width: {step}px; min-height: {step}px; max-height: {step}px;
        padding: 0; border-radius: {step // 2 + 1}px; color: {t.muted}; background: {t.paper}; }}
    #step[state="done"] {{ border-color: {done}; color: {done}; }}
    #step[state="current"] {{ background: {t.accent}; border-color: {t.accent}; color: {t.paper};
        font-weight: bold; }}
    #step:hover, #step:focus {{ border-color: {t.ink}; }}
    """
