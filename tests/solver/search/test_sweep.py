"""`sweep` and `tune`."""

import csv
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import matplotlib
import pytest
from matplotlib import pyplot
from pytest import approx

import steelviz as sv
from benchmarks.plain_newton import boxes_builder
from tests.solver.health.scenes import stack
from tests.support import SCENES

matplotlib.use("agg")
slow = pytest.mark.slow
GRID = {"baumgarte": [0.1, 0.2], "sunk": [0, 0.1, 0.2]}
LAUNCH = {"launch": lambda run: run.velocity("box0")[1, 2], "process": lambda _: os.getpid()}


def launches(**keywords):
    result = sv.sweep(stack, GRID, count=1, seconds=0.2, metrics=LAUNCH, iterations=50, **keywords)
    expected = [cell.values["baumgarte"] * cell.values["sunk"] * 0.1 * 240 for cell in result.cells]
    assert [cell.metrics["launch"] for cell in result.cells] == approx(expected, abs=1e-3)
    return result


def test_a_sweep_gives_a_table_a_map_csv_and_any_cells_run(tmp_path):
    result = launches()
    assert [cell.symptoms for cell in result.cells[3:]] == [(), ("start_overlap",), ("start_overlap", "ejection")]
    assert result.run(baumgarte=0.2, sunk=0.1).velocity("box0")[1, 2] == result.cells[4].metrics["launch"]
    rows = list(csv.DictReader(sv.export(result, tmp_path / "table.csv").read_text().splitlines()))
    assert [(row["baumgarte"], row["sunk"], row["status"]) for row in rows[:2]] == [
        ("0.1", "0", "ok"),
        ("0.1", "0.1", "degraded"),
    ]
    assert sv.plot(result, "launch").axes[0].images[0].get_array()[1, 2] == approx(0.96, abs=1e-3)
    pyplot.close("all")


def test_cost_follows_steps_and_iterations():
    result = sv.sweep(stack(count=1), {"dt": [1 / 120, 1 / 240], "iterations": [12, 36]}, seconds=0.05)
    assert [cell.cost for cell in result.cells] == [1, 2, 2, 4]


def test_a_failing_cell_is_marked_and_the_rest_go_on():
    result = sv.sweep(lambda n: stack(1 / n), {"n": [0, 5], "baumgarte": [7, 0.2]}, seconds=0.05)
    assert [cell.status for cell in result.cells] == ["failed", "failed", "failed", "ok"]
    assert ("ZeroDivisionError" in result.cells[1].failure, "baumgarte" in result.cells[2].failure) == (True, True)
    assert "failed" in [text.get_text() for text in sv.plot(result).axes[0].texts]
    pyplot.close("all")


def test_an_interrupted_sweep_keeps_its_finished_cells():
    def scene(n):
        if n == 3:
            raise KeyboardInterrupt
        return stack(count=n)

    result = sv.sweep(scene, {"n": [1, 2, 3, 4]}, seconds=0.05)
    assert (result.interrupted, [cell.status for cell in result.cells]) == (True, ["ok", "ok", "not run", "not run"])


@pytest.mark.parametrize(
    ("grid", "keywords", "message"),
    [
        ({"baumgart": [0.1]}, {}, "Did you mean 'baumgarte'"),
        ({"baumgarte": 0.1}, {}, "lists of values"),
        ({"iterations": range(10**9)}, {}, "limit"),
        ({"iterations": [1]}, {"workers": 0}, "workers"),
        ({"iterations": [1]}, {"metrics": {"cost": len}}, "named other than"),
    ],
)
def test_what_no_cell_could_survive_is_refused(grid, keywords, message):
    with pytest.raises(sv.SteelvizError, match=message):
        sv.sweep(stack, grid, **keywords)


def test_threads_serve_as_an_executor_and_a_builder_says_why_it_cannot_travel():
    with ThreadPoolExecutor(2) as threads:
        launches(executor=threads)
        with pytest.raises(sv.SteelvizError, match="function that makes the builder"):
            sv.sweep(boxes_builder([(0, 0, 1)]), {"iterations": [1]}, executor=threads)


@slow
def test_processes_serve_as_an_executor():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert os.getpid() not in {cell.metrics["process"] for cell in launches(executor=processes).cells}


@slow
def test_it_shares_the_work_with_a_process_of_its_own(tmp_path):
    here, flag = os.getpid(), tmp_path / "a worker has started"

    def process(run):
        if os.getpid() != here:
            flag.touch()
        deadline = time.monotonic() + 120
        while run.settings.iterations > 1 and not flag.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        return os.getpid()

    result = sv.sweep(stack, {"iterations": range(1, 60)}, seconds=0.1, metrics={"process": process}, workers=2)
    (worker,) = {int(cell.metrics["process"]) for cell in result.cells} - {here}
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


@slow
def test_ctrl_c_ends_the_command_with_the_finished_cells_and_no_process_left(tmp_path):
    grid = "iterations=" + ",".join(map(str, range(100, 1100)))
    command = [
        sys.executable,
        "-m",
        "steelviz",
        "sweep",
        SCENES / "ok_rest.xml",
        "--grid",
        grid,
        "--workers",
        "2",
        "--json",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        while "Sweep:" not in (line := process.stderr.readline()):
            assert line
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)  # It returns only once no process holds the pipes.
    statuses = {cell["status"] for cell in json.loads(out)["cells"]}
    assert (process.returncode, statuses, "Traceback" in err) == (130, {"ok", "not run"}, False)


@slow
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")  # Dask's own.
def test_the_command_runs_on_a_dask_cluster(cli, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(1, threads_per_worker=1, host="127.0.0.1", scheduler_port=0, dashboard_address=None) as cluster:
        grid = ["--grid", "iterations=4,64", "--grid", "dt=1/60,1/240", "--scheduler", cluster.scheduler_address]
        swept = cli("sweep", SCENES / "grasp.xml", *grid, "--json", "-o", "map.png")
        assert cluster.scheduler.n_tasks == 4
        tuned = cli("tune", SCENES / "grasp.xml", *grid, "--json")
    statuses = [cell["status"] for cell in json.loads(swept.out)["cells"]]
    assert (statuses[0], statuses[-1], (tmp_path / "map.png").exists()) == ("degraded", "ok", True)
    assert sv.simulate(SCENES / "grasp.xml", json.loads(tuned.out)["settings"]).health.ok


@slow
def test_tune_finds_the_cheapest_healthy_cell_and_obeys_a_condition():
    scene = stack(ratio=20)
    plain = sv.tune(scene, seconds=0.6)
    tight = sv.tune(scene, seconds=0.6, require=lambda run: run.penetration().max() < 0.0002)
    everything = sv.sweep(scene, {key: values[:4] for key, values in plain.grid.items()}, seconds=0.6)
    assert all(a.cost >= plain.best.cost for a in everything.cells if a.status == "ok")
    assert "not run" in {cell.status for cell in plain.cells}
    assert sv.simulate(scene, plain.settings, seconds=0.6).health.ok
    assert sv.simulate(scene, tight.settings, seconds=0.6).penetration().max() < 0.0002
    assert tight.best.cost > plain.best.cost
    assert sv.plot(tight).axes[0].get_legend().get_texts()[-1].get_text().startswith("cheapest: dt=1/")
    pyplot.close("all")


def test_tune_adds_the_free_remedies_and_says_when_nothing_passes(cli):
    assert "max_depenetration_velocity" in sv.tune(SCENES / "wedged.xml", seconds=0.6, iterations=12).settings
    done = cli("tune", SCENES / "grasp.xml", "--grid", "iterations=1,2")
    assert (done.status, "No cell is healthy" in done.out) == (1, True)
