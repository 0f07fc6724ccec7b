"""Xacro files: what they expand to, and what they may not do. Each takes a process, so most are marked slow."""

import sys

import pytest
import trimesh
from pytest import approx

import steelviz as sv
from tests.support import DT

LINK = '<link name="{}"/>'


def xacro(inside):
    return f'<robot name="x" xmlns:xacro="http://www.ros.org/wiki/xacro">{inside}</robot>'


@pytest.mark.slow
def test_macros_includes_arguments_yaml_and_packages(tmp_path, monkeypatch):
    package = tmp_path / "mon robot é" / "arm_description"
    for folder in ("urdf", "meshes", "config"):
        (package / folder).mkdir(parents=True)
    trimesh.creation.box((0.1, 0.1, 0.1)).export(package / "meshes" / "link.stl")
    (package / "config" / "arm.yaml").write_text("mass: 1.5 # Größe\nturn: !degrees 90\n", "utf-16")
    (package / "urdf" / "link.xacro").write_text(
        xacro("""<xacro:macro name="limb" params="name mass"><link name="${name}">
          <inertial><mass value="${mass}"/></inertial>
          <collision><geometry><mesh filename="file://$(find arm_description)/meshes/link.stl"/></geometry></collision>
        </link></xacro:macro>"""),
        "utf-8-sig",
    )
    (package / "urdf" / "arm.urdf.xacro").write_text(
        xacro("""<xacro:arg name="reach" default="0.5"/>
        <xacro:include filename="$(find arm_description)/urdf/link.xacro"/>
        <xacro:include filename="$(find not_installed)/extras.xacro" optional="true"/>
        <xacro:property name="arm" value="${xacro.load_yaml('$(find arm_description)/config/arm.yaml')}"/>
        <xacro:limb name="upper" mass="${arm.mass}"/><xacro:limb name="$(optenv TIP lower)" mass="${2 * arm['mass']}"/>
        <joint name="elbow" type="continuous"><parent link="upper"/><child link="$(optenv TIP lower)"/>
          <origin xyz="$(arg reach) ${sin(arm.turn)} 0"/></joint>
        <gazebo><plugin file="$(find not_installed)/x.so"/></gazebo>""")
    )
    monkeypatch.setenv("TIP", "hand")
    monkeypatch.chdir(package / "urdf")
    run = sv.simulate("arm.urdf.xacro", seconds=DT)
    assert [run.mass("upper"), run.mass("hand"), *run.position("hand")[0]] == approx([1.5, 3, 0.5, 1, 0])
    assert "xacro read $TIP from the environment" in str(run.notes)


DOUBLING = '<xacro:macro name="m0" params=""/>' + "".join(
    f'<xacro:macro name="m{n + 1}" params=""><xacro:m{n}/><xacro:m{n}/></xacro:macro>' for n in range(40)
)
REFUSED = {
    "name 'gone' is not defined when evaluating expression 'gone'": LINK.format("${gone}"),
    "unknown macro name: xacro:gone": "<xacro:gone/>",
    "the argument 'side' has no value": LINK.format("$(arg side)"),
    "package://p/b.xacro is missing.*ROS_PACKAGE_PATH": '<xacro:include filename="$(find p)/b.xacro"/>',
    "entities.xacro, line 1: XML entities are not read": '<xacro:include filename="entities.xacro"/>',
    "limits of 1,000 includes, 200 deep": '<xacro:include filename="a.xacro"/>',
    "leads back to itself": '<xacro:macro name="m" params=""><xacro:m/></xacro:macro><xacro:m/>',
    "limit of 20,000 macro calls": f"{DOUBLING}<xacro:m40/>",
    "expands past the limit of 32 MB": LINK.format("${'a' * 2**25}"),
    "__class__' reaches into Python": LINK.format("${[each.__class__ for each in [1]]}"),
    "gi_frame' reaches into Python": LINK.format("${(each for each in [1]).gi_frame}"),
    "'vars' is not defined": LINK.format("${python.vars(1)}"),
    "'open' is not defined": LINK.format("${open('a.xacro')}"),
    "may run any code": LINK.format("$(eval 1)"),
    "as expanded has no <link>": "",
} | ({"limit of 1,024 MB": LINK.format("${len('a' * 2**31)}")} if sys.platform == "linux" else {})


@pytest.mark.slow
@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_file_is_refused_for_its_cause(message, tmp_path):
    (tmp_path / "entities.xacro").write_text('<!DOCTYPE r [<!ENTITY a "b">]><robot/>')
    (tmp_path / "a.xacro").write_text(xacro(REFUSED[message]))
    with pytest.raises(sv.SteelvizError, match=message):
        sv.Scene.load(tmp_path / "a.xacro")


@pytest.mark.slow
def test_an_endless_expression_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr("steelviz_solver.importers.xacro_files.MAX_XACRO_SECONDS", 3)
    (tmp_path / "a.xacro").write_text(xacro(LINK.format("${max(python.range(10**15))}")))
    with pytest.raises(sv.SteelvizError, match="still expanding at the limit of 3 s"):
        sv.Scene.load(tmp_path / "a.xacro")
