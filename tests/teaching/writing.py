"""Small lesson files for tests."""

from workbench.features.lessons.lessons import find_lesson
from workbench.features.lessons.running import SceneRun
from workbench.features.lessons.scene_content import SceneContent
from workbench.figures.theme import LIGHT

# The scene's heading is on line 11, so its settings start on line 14.
HEAD = """# A lesson

```toml
[experiment]
runs = 8
steps = 10
testbed = { kind = "gaussian", means = [1, 0] }
agents = [{ kind = "round-robin", name = "turns" }]
```

## A scene
"""


def written(folder, settings="", text="Words.", name="lesson.md"):
    path = folder / name
    path.write_text(f"{HEAD}\n```toml\n{settings}\n```\n\n{text}\n", encoding="utf-8")
    return path


def shown(path):
    return [SceneContent.of(SceneRun(scene), LIGHT) for scene in find_lesson(path).scenes]
