"""A lecturer's own picture in a scene."""

import functools
import io
import warnings
from pathlib import Path

from workbench.base.declare.errors import quoted
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.lesson import Scene

MOST_PIXELS = 40_000_000
_LONGEST_SIDE = 2000


def picture_of(scene: Scene) -> bytes:
    """Return a scene's picture as a PNG that is not too large, or no bytes if it has none."""
    if scene.picture is None:
        return b""
    try:
        if not scene.picture.is_file():
            raise ValueError("there is no such file beside the lesson")
        return _png(scene.picture, scene.picture.stat().st_mtime_ns)
    except (OSError, ValueError) as error:
        reason = f"picture: cannot show {quoted(scene.picture.name)}: {error}"
        raise LessonError(scene.lines["picture"], reason) from None


@functools.lru_cache(maxsize=4)
def _png(path: Path, modified: int) -> bytes:
    """Convert a picture to PNG. `modified`, the file's time, serves only as a cache key."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    too_large = ValueError(f"it has more than {MOST_PIXELS:,} pixels")
    content = io.BytesIO()
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, "r", ["PNG", "JPEG"]) as image,
        ):
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except UnidentifiedImageError:
        raise ValueError("it is neither a PNG nor a JPEG file") from None
    except Image.DecompressionBombError:
        raise too_large from None
    upright.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    # Diagrams are drawn for white paper, and would vanish on a dark window.
    Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).save(content, "PNG")
    return content.getvalue()
