"""The names of meshes and textures, as Windows, macOS and URIs spell them."""

import unicodedata

import pytest
from PIL import Image

import steelviz as sv
from steelviz_solver.scene.base import contents_of
from steelviz_solver.spec.visuals import visuals_of

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "pièces") for form in ("NFC", "NFD"))
OBJ = "mtllib {}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nusemtl m\nf 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 1/1 4/1 3/1\n"
MJCF = """<mujoco><compiler meshdir="{0}" texturedir="{0}"/><asset><mesh name="m" file="{1}.obj"/>
  <texture name="t" type="2d" file="{1}.png"/><material name="t" texture="t"/></asset>
  <worldbody><body name="link"><geom type="mesh" mesh="m" material="t"/></body></worldbody></mujoco>"""
URDF = """<robot name="r"><link name="link"><collision><geometry><mesh filename="{0}.obj"/></geometry></collision>
  <visual><geometry><mesh filename="{0}.obj"/></geometry><material name="t"><texture filename="{0}.png"/></material>
  </visual></link></robot>"""
SPELLINGS = {
    "as it is": (f"assets/{COMPOSED}", "upper arm"),
    "back-slashes": (f".\\assets\\{COMPOSED}\\", "upper arm"),
    "letter case": (f"Assets/{COMPOSED.upper()}", "Upper ARM"),
    "decomposed accents": (f"assets/{DECOMPOSED}", "upper arm"),
    "escapes": ("assets/pi%C3%A8ces", "upper%20arm"),
    "all at once": (f"ASSETS\\{DECOMPOSED}", "Upper%20Arm"),
}


@pytest.fixture
def package(tmp_path):
    (parts := tmp_path / "my_robot" / "assets" / COMPOSED).mkdir(parents=True)
    (parts / "upper arm.obj").write_text(OBJ.format("").removeprefix("mtllib \n"))
    Image.new("RGB", (4, 4), "red").save(parts / "upper arm.png")
    return tmp_path / "my_robot"


def loaded(path, text):
    path.write_text(text, encoding="utf-8")
    scene = sv.Scene()
    scene.add_robot("r", path)
    return scene


def assert_whole(scene):
    bodies, notes = contents_of(scene).bodies, []
    assert len(bodies["r/link"].geoms[0].mesh.points) == 4
    assert visuals_of(bodies.values(), notes)["r/link"][0].texture.pixels()[0, 0, 0] > 250
    assert notes == []
    assert "missing" not in scene.summary()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_mjcf_finds_its_mesh_and_its_texture(package, spelling):
    assert_whole(loaded(package / "r.xml", MJCF.format(*SPELLINGS[spelling])))


@pytest.mark.parametrize("start", ["", "package://my_robot/", "package://My_Robot\\", "PACKAGE:\\\\my_robot\\", "file"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_urdf_finds_its_mesh_and_its_texture(package, start, spelling):
    # Out of the package's reach but by its name.
    folder = package.parent / "a" / "b" / "c" if "://" in start.replace("\\", "/") else package
    folder.mkdir(parents=True, exist_ok=True)
    start = f"{package.as_uri()}/" if start == "file" else start
    assert_whole(loaded(folder / "r.urdf", URDF.format(start + "/".join(SPELLINGS[spelling]))))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_mesh_finds_its_own_materials_and_texture(package, spelling):
    (package / "paints.mtl").write_text(f"newmtl m\nmap_Kd {'/'.join(SPELLINGS[spelling])}.png\n", encoding="utf-8-sig")
    (package / "part.obj").write_text(OBJ.format(".\\Paints.MTL"), newline="\r\n")
    assert_whole(loaded(package / "r.urdf", URDF.format("part").replace('<texture filename="part.png"/>', "")))


@pytest.mark.parametrize(
    ("folder", "name", "hint"), [(f"assets/{COMPOSED}", "upper_arm", "upper arm.obj"), ("assets/piece", "x", COMPOSED)]
)
def test_a_missing_mesh_names_its_near_match(package, folder, name, hint):
    for file, text in {"r.xml": MJCF.format(folder, name), "r.urdf": URDF.format(f"{folder}/{name}")}.items():
        with pytest.raises(sv.SteelvizError, match=f"is missing. Did you mean '{hint}'"):
            loaded(package / file, text)


def test_a_missing_texture_names_its_near_match(package):
    (package / "assets" / COMPOSED / "upper arm.png").rename(package / "assets" / COMPOSED / "upper_arm.png")
    folder, name = SPELLINGS["as it is"]
    for file, text in {"r.xml": MJCF.format(folder, name), "r.urdf": URDF.format(f"{folder}/{name}")}.items():
        assert "Did you mean 'upper_arm.png'?" in " ".join(contents_of(loaded(package / file, text)).notes)


def test_two_files_that_differ_only_in_case_are_not_guessed_between(package):
    if (package / "ASSETS").exists():
        pytest.skip("This file system cannot hold both.")
    (package / "part.obj").write_text(OBJ.format("x"))
    (package / "PART.obj").write_text(OBJ.format("x").replace("v 0 0 1", "v 0 0 2"))
    with pytest.raises(sv.SteelvizError, match=r"could be 'PART.obj', 'part.obj'"):
        loaded(package / "r.urdf", URDF.format("Part"))
    assert contents_of(loaded(package / "r.urdf", URDF.format("PART"))).bodies["r/link"].geoms[0].mesh.points.max() == 2
