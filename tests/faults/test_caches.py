"""Our caches after damage, and under two users at once. CoACD's is in `tests/solver/scene/test_meshes.py`."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import warp as wp

import steelviz as sv
from steelviz.course.catalog import find_lesson
from steelviz.lessons.lesson import plan_of
from steelviz.site import grids
from steelviz_solver.engines.jolt import package as jolt_package
from tests.support import one_box, python


@pytest.fixture
def npm(monkeypatch):
    """In place of the registry, the copy that the tests run on. `installs` counts, and `meet` holds them together."""
    package, state = jolt_package.folder(), SimpleNamespace(installs=0, online=True, meet=lambda: None)

    def install(_, cwd, **__):
        for name in ("package.json", jolt_package.ENTRY, jolt_package.ENTRY.with_suffix(".wasm")):
            (copy := Path(cwd, "node_modules", jolt_package.NAME, name)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(package / name, copy)
        state.installs += 1
        state.meet()
        return SimpleNamespace(returncode=0 if state.online else 1, stderr=b"offline")

    monkeypatch.delenv("STEELVIZ_JOLT")
    monkeypatch.setattr(jolt_package, "subprocess", SimpleNamespace(run=install))
    return state


def cut_short(path):
    path.write_bytes(path.read_bytes()[:100])


@pytest.mark.parametrize("damage", [cut_short, Path.unlink])
def test_a_damaged_copy_of_jolt_is_installed_again(npm, damage):
    engine = jolt_package.install() / jolt_package.ENTRY.with_suffix(".wasm")
    whole = engine.read_bytes()
    damage(engine)
    npm.online = False
    assert jolt_package.availability().install == "steelviz engines --install jolt"
    npm.online = True
    assert [jolt_package.availability().version for _ in range(2)] == [jolt_package.VERSION] * 2
    assert (engine.read_bytes() == whole, npm.installs) == (True, 3)


def test_jolt_is_not_installed_unasked(npm):
    assert (jolt_package.availability().version, npm.installs) == (None, 0)


def test_two_installs_of_jolt_at_once_leave_one_whole_copy(npm):
    npm.meet = threading.Barrier(2, timeout=120).wait
    with ThreadPoolExecutor(2) as pool:
        (folder,) = set(pool.map(lambda _: jolt_package.install(), range(2)))
    assert (list(folder.parent.iterdir()), jolt_package.availability().version) == ([folder], jolt_package.VERSION)


@pytest.mark.slow
def test_a_grid_heals_and_outlives_another_versions_build_until_it_is_unused(monkeypatch):
    monkeypatch.setattr(grids, "USUAL_CELLS", 0)
    lesson = find_lesson("18")
    plan = plan_of(lesson)
    plan.explorations[0] = replace(plan.explorations[0], named_keys=["baumgarte"], questions=[])
    ((sliders, ours),) = grids.grids_of(lesson, plan)
    (index,) = ours.glob("index*")
    cut_short(index)
    assert list(grids.grids_of(lesson, plan)) == [(sliders, ours)]
    monkeypatch.setattr(grids, "_code_version", lambda: "another")
    ((_, theirs),) = grids.grids_of(lesson, plan)
    assert (ours.exists(), theirs.exists()) == (True, True)
    for folder in (ours, theirs):
        os.utime(folder.parent, (0, 0))
    list(grids.grids_of(lesson, plan))
    assert (ours.exists(), theirs.exists()) == (False, True)


def zeroed_inside(path):
    """As after a power cut. Warp itself crashes on this."""
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 5] + bytes(len(data) // 2) + data[len(data) // 5 + len(data) // 2 :])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("has_checksums", "damage_to_code"), [(True, zeroed_inside), (False, cut_short)], ids=["ours", "plain Newton's"]
)
def test_damaged_kernels_are_compiled_again_by_two_processes_at_once(tmp_path, has_checksums, damage_to_code):
    expected = f"{sv.simulate(one_box(), seconds=0.1, device='cpu').position('box').tolist()}\n"
    usual = Path(wp.config.kernel_cache_dir)
    cache = shutil.copytree(usual, tmp_path / usual.name, ignore=shutil.ignore_patterns("*.cpp", "*_p[0-9]*_t[0-9]*"))
    for path in [] if has_checksums else list(cache.glob("*/*.crc32")):
        path.unlink()
    damaged = {"*broad_phase_nxn*/*.o": damage_to_code, "*differentiable_contacts*/*.meta": cut_short}
    for pattern, damage in damaged.items():
        assert [damage(path) for path in cache.glob(pattern)]
    program = (
        "import steelviz as sv, tests.support as t; "
        "print(sv.simulate(t.one_box(), seconds=0.1, device='cpu').position('box').tolist())"
    )
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(lambda _: python("-c", program, env={"WARP_CACHE_PATH": str(tmp_path)}), range(2)))
    assert [each.stdout for each in both] == [expected] * 2, [each.stderr for each in both]
    assert "Compiled" in both[0].stderr + both[1].stderr
    assert python("-c", program, env={"WARP_CACHE_PATH": str(tmp_path)}).stderr == ""
