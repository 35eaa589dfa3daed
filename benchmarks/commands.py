"""Times each command on a small and a large input, and the Python interface. Exits non-zero on a missed target.

It prints the tables of docs/command-times.md. It needs the `dev` and `sim` extras, and Chromium on the PATH.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import cv2
import made_up
import numpy as np
from playwright.sync_api import sync_playwright
from typer.main import get_command

import forestnav_ros
from forestnav_ros.cli import app
from forestnav_ros.parameters import Parameters
from forestnav_ros.resources import resource
from forestnav_ros.robot import Robot
from forestnav_ros.stack import Stack

FORESTNAV = Path(sys.executable).with_name("forestnav")
SHORT_S, LONG_S = 30, 300
TIMES_REAL_TIME, MORE_MEMORY, OPENS_S = 5, 1.05, 1.0
HEAVY = {"numpy", "cv2", "scipy", "pydantic", "ai_edge_litert", "rosbags", "rclpy", "torch", "mujoco", "distributed"}
SHOWN = "document.getElementById('picture').decode().then(() => performance.now() / 1000)"

COMMANDS = {
    "`replay`, 5 s of 1080p video": "replay 1080p.mp4 --out OUT",
    "`replay --route`, 12 s bag": "replay bag12 --route 20.gpx --out OUT",
    "`replay --route`, 120 s bag": "replay bag120 --route 20.gpx --out OUT",
    "`replay`, 300 pictures": "replay pictures --out OUT",
    "`replay`, 10 pictures of 12 MP": "replay photos --out OUT",
    "`replay`, the 12 s bag and the 300 pictures": "replay bag12 pictures --out both",
    "the same again, with nothing left to do": "replay bag12 pictures --out both",
    "`predict`, 1 picture": "predict pictures/0.jpg --out OUT",
    "`predict`, 300 pictures": "predict pictures --out OUT",
    "`predict`, 10 pictures of 12 MP": "predict photos --out OUT",
    "`inspect`, 12 s bag": "inspect bag12",
    "`inspect`, 120 s bag": "inspect bag120",
    "`label`, 12 s bag": "label bag12 --out OUT",
    "`label`, 120 s bag": "label bag120 --out OUT",
    "`terrain fit`, 120 s bag": "terrain fit bag120 --out OUT",
    "`route`, 20 points": "route 20.gpx",
    "`route`, 50,000 points": "route 50000.gpx",
    "`rows`, 800×800 mask": "rows 800.png --out OUT",
    "`rows`, 2500×2500 mask": "rows 2500.png --out OUT",
    "`evaluate`, steering on 40 pictures": "evaluate steering.tflite --data views40 --out OUT",
    "`evaluate`, steering on 1,000 pictures": "evaluate steering.tflite --data views1000 --out OUT",
    "`contour evaluate`, 10 maps": "contour evaluate --seeds 700000-700009 --out OUT",
    "`contour evaluate`, 500 maps": "contour evaluate --seeds 700000-700499 --out OUT",
    "`whegs evaluate`, 1 start": "whegs evaluate --seeds 700000 --out OUT",
    "`trial short-trail`, 1 seed": "trial short-trail --seeds 700000 --out OUT",
    "`doctor`, which listens for 4 s": "doctor",
}
"""OUT stands for a new folder."""


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    megabytes: float


def make_inputs() -> None:
    shutil.copy(resource("models/steering.tflite"), ".")
    with ThreadPoolExecutor(1) as beside:
        long = beside.submit(made_up.video, Path("long.mp4"), LONG_S)
        made_up.video(Path("short.mp4"), SHORT_S)
        made_up.video(Path("1080p.mp4"), 5, (1920, 1080))
        made_up.folder(Path("pictures"), 300)
        made_up.folder(Path("photos"), 10, (4000, 3000))
        for seconds, views, points, side in ((12, 40, 20, 800), (120, 1000, 50_000, 2500)):
            made_up.bag(Path(f"bag{seconds}"), seconds)
            made_up.views(Path(f"views{views}"), views)
            made_up.route(Path(f"{points}.gpx"), points)
            made_up.field(Path(f"{side}.png"), side)
        long.result()


def run(*words: str) -> Cost:
    """CPU time is of all its processes, and memory of the first. The kernel's own peak would include this process's."""
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen([FORESTNAV, *words], stdout=subprocess.DEVNULL, stderr=errors)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.01)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode and words != ("doctor",):  # It reports this machine's faults.
            errors.seek(0)
            sys.exit(f"forestnav {' '.join(words)} failed:\n{errors.read().decode()}")
    return Cost(ended[2].ru_utime + ended[2].ru_stime, time.perf_counter() - began, peak / 1000)


def timed(what: str, cost: Cost) -> Cost:
    print(f"| {what} | {cost.cpu_s:.1f} | {cost.wall_s:.1f} | {cost.megabytes:.0f} |", flush=True)
    return cost


def every_help() -> list[list[str]]:
    commands = get_command(app).commands
    nested = [[name, inner] for name, command in commands.items() for inner in getattr(command, "commands", ())]
    return [[*words, "--help"] for words in ([], *([name] for name in commands), *nested)]


def heavy_libraries(words: list[str]) -> set[str]:
    log = subprocess.run([sys.executable, "-X", "importtime", FORESTNAV, *words], capture_output=True, text=True).stderr
    return HEAVY & {line.rpartition("|")[2].strip() for line in log.splitlines()}


def seconds_to_open(report: Path) -> list[float]:
    """Wall and CPU time, until its scripts have run and its first picture is decoded, in a new tab."""
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser, times = playwright.chromium.launch(executable_path=chromium), []
        for _ in range(3):
            page = browser.new_page()
            (tools := page.context.new_cdp_session(page)).send("Performance.enable")
            page.goto(report.absolute().as_uri())
            shown, metrics = page.evaluate(SHOWN), tools.send("Performance.getMetrics")["metrics"]
            times.append((shown, next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")))
        return np.median(times, axis=0).tolist()


def in_python() -> str:
    stack, laps = Stack(Robot(), Parameters().changed({"pilot.preview": True})), []
    for number, picture in enumerate(made_up.pictures(500)):
        began = time.thread_time()
        stack.step(picture, number / made_up.VIDEO_HZ)
        laps.append(time.thread_time() - began)
    median, slow = 1000 * np.percentile(laps, [50, 99])
    return f"From Python, `Stack.step` takes {median:.1f} ms of CPU for a frame, and 99% of frames under {slow:.1f} ms."


def main() -> bool:
    make_inputs()
    compileall.compile_dir(Path(forestnav_ros.__file__).parent, quiet=1)  # As an installed package is.
    print("| command | CPU, s | wall, s | memory, MB |\n| --- | --- | --- | --- |")
    shorts = sorted((run("replay", "short.mp4", "--out", "short") for _ in range(3)), key=lambda cost: cost.wall_s)
    short = timed(f"`replay`, {SHORT_S} s of video, the median of three", shorts[1])
    long = timed(f"`replay`, {LONG_S} s of video", run("replay", "long.mp4", "--out", "long"))
    for number, (what, line) in enumerate(COMMANDS.items()):
        timed(what, run(*line.replace("OUT", f"out{number}").split()))
    timed("`--help`, of the slowest command", max(run(*words) for words in every_help()))
    print(f"\n{in_python()}\n")

    speeds, growth = (SHORT_S / short.wall_s, LONG_S / long.wall_s), long.megabytes / short.megabytes
    (opens, busy), size = seconds_to_open(Path("long/report.html")), Path("long/report.html").stat().st_size / 1e6
    top, *others = map(heavy_libraries, every_help())
    heavy = top | (set().union(*others) - {"pydantic"})  # Typer loads it to parse a command's options.
    quick = f"≥ {TIMES_REAL_TIME}× real time"
    targets = [
        (f"replay of {SHORT_S} s of video", quick, f"{speeds[0]:.1f}×", speeds[0] >= TIMES_REAL_TIME),
        (f"replay of {LONG_S} s", quick, f"{speeds[1]:.1f}×", speeds[1] >= TIMES_REAL_TIME),
        ("its memory, over the short one's", f"≤ {MORE_MEMORY}", f"{growth:.2f}", growth <= MORE_MEMORY),
        (
            f"its {size:.0f} MB report opens in",
            f"≤ {OPENS_S:g} s",
            f"{opens:.1f} s, {busy:.1f} s of CPU",
            opens <= OPENS_S,
        ),
        ("heavy libraries that `--help` loads", "none", ", ".join(sorted(heavy)) or "none", not heavy),
    ]
    print("| | target | measured | met |\n| --- | --- | --- | --- |")
    for *cells, met in targets:
        print(f"| {' | '.join(cells)} | {'yes' if met else '**no**'} |")
    return all(met for *_, met in targets)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sys.exit(not main())
