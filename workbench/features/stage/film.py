"""The stage as an animated GIF, for slides."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from workbench.base.declare import InputError
from workbench.base.files import write_whole
from workbench.features.stage.state import StageState, WorldKind
from workbench.features.stage.still import StagePicture
from workbench.figures.figure import Figure
from workbench.figures.page import Page
from workbench.figures.painting.picture import image

WIDEST = 2400  # pixels; every frame is in memory at once
# How far the step has been played in each frame, and for how many milliseconds that frame stays.
_FRAMES = (
    (0.08, 70), (0.16, 70), (0.24, 70), (0.34, 330),
    (0.46, 60), (0.51, 60), (0.55, 60), (0.63, 240),
    (0.73, 70), (0.79, 70), (0.85, 70), (1.0, 480),
)  # fmt: skip
_CART_FRAMES = ((1.0, 40),)  # half of its real speed
_FIRST_HOLD, _LAST_HOLD = 900, 2500
_PALETTE_FRAMES = 6


def _frame(state: StageState, progress: float, page: Page) -> Image.Image:
    picture = image([Figure(drawing=StagePicture(state, progress))], page)
    pixels = bytes(picture.constBits())
    return Image.frombytes("RGB", (page.width, page.height), pixels, "raw", "BGRX")


def _palette(states: Sequence[StageState], page: Page) -> Image.Image:
    """Return one palette for all frames, so that still parts do not flicker."""
    stride = max(len(states) // _PALETTE_FRAMES, 1)
    samples = states[::-stride]  # from the last, which has the most in it
    strip = Image.new("RGB", (page.width, page.height * len(samples)))
    for at, state in enumerate(samples):
        progress = 0.26 if at % 2 else 1.0  # the choosing phase has colours of its own
        strip.paste(_frame(state, progress, page), (0, at * page.height))
    return strip.quantize(254, Image.Quantize.MAXCOVERAGE)


def _indexed(frame: Image.Image, palette: Image.Image) -> Image.Image:
    """Convert a frame to the palette's colours, but keep its background colour exact."""
    indexed = frame.quantize(palette=palette, dither=Image.Dither.NONE)
    colours = bytearray(indexed.getpalette() or [])
    paper = 3 * indexed.tobytes()[0]
    colours[paper : paper + 3] = frame.crop((0, 0, 1, 1)).tobytes()
    indexed.putpalette(colours)
    return indexed


def save_film(states: Sequence[StageState], path: Path, page: Page) -> None:
    """Write a GIF of `states`, which are step 0 of one run and some later steps."""
    if max(page.width, page.height) > WIDEST:
        raise InputError(f"a GIF's sides can be {WIDEST:,} pixels at most")
    palette = _palette(states, page)
    plan = [(states[0], 1.0, _FIRST_HOLD)]
    world = states[0].rows[0].world
    each = _CART_FRAMES if world and world.kind is WorldKind.CART else _FRAMES
    plan += [(state, progress, hold) for state in states[1:] for progress, hold in each]
    holds = [hold for _, _, hold in plan[:-1]] + [_LAST_HOLD]
    frames: Iterator[Image.Image] = (
        _indexed(_frame(state, progress, page), palette) for state, progress, _ in plan
    )
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=holds, loop=0)
    write_whole(path, file.getvalue())
