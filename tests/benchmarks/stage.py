"""The stage's frames, against a target of 16 ms. It needs a display, or xvfb-run."""

import itertools
import statistics
import time

from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication

import workbench as wb
from workbench.agents import AGENTS
from workbench.features.stage.widgets.player import StagePlayer
from workbench.widgets.look import look

TESTBEDS = {
    "10 Gaussian arms": wb.Gaussian(),
    "10 drifting arms": wb.Gaussian(drift=wb.RandomWalk(sd=0.05)),
    "10 Bernoulli arms": wb.Bernoulli(),
    "1,000 arms": wb.Gaussian(arms=1000),
    "the corridor": wb.Corridor(),
    "tic-tac-toe": wb.TicTacToe(opponent="self"),
    "the pendulum": wb.Pendulum(),
}
SECONDS = 1


class Frames(QObject):
    """When each frame began, and how long it took to paint."""

    def __init__(self, view):
        super().__init__()
        self.began, self.took = [], []
        view.installEventFilter(self)

    def eventFilter(self, view, event):
        if event.type() != QEvent.Type.Paint:
            return False
        self.began.append(time.perf_counter())
        view.paintEvent(event)
        self.took.append(time.perf_counter() - self.began[-1])
        return True


def run_until(signal):
    loop = QEventLoop()
    signal.connect(loop.quit)
    loop.exec()


def measure(testbed, size, speed):
    agents = [AGENTS.members[kind]() for kind in ("ucb", "epsilon-greedy", "thompson")]
    if testbed.rules().has_states:
        agents = [
            kind(step_size=0.3, per_segment=True, lookahead=0.9)
            for kind in (wb.Ucb, wb.EpsilonGreedy, wb.Greedy)
        ]
    player = StagePlayer(controls=False)
    player.setFixedSize(*size)
    player.show()
    player.position = 100
    player.load(wb.Experiment(testbed=testbed, agents=agents, runs=1, steps=2000))
    run_until(player.reached)
    frames, end = Frames(player.view), QTimer(singleShot=True)
    player.play(speed=speed)
    end.start(1000 * SECONDS)
    run_until(end.timeout)
    player.close()
    gaps = [later - earlier for earlier, later in itertools.pairwise(frames.began)]
    return 1000 * statistics.median(gaps), 1000 * statistics.median(frames.took)


def main():
    application = QApplication([])
    look().apply()
    print("| Three agents on | Size | Steps/s | Median frame, ms | Of which painting, ms |")
    print("|---|---|--:|--:|--:|")
    sizes = (1060, 480), (1600, 800)
    for (name, testbed), size, speed in itertools.product(TESTBEDS.items(), sizes, (1, 100)):
        frame, painting = measure(testbed, size, speed)
        print(f"| {name} | {size[0]}×{size[1]} | {speed} | {frame:.1f} | {painting:.1f} |")
    application.quit()
