<!-- A rover of 6 kg, on two driven wheels and a skid: a ball that does not roll, and so stands for a caster. -->
<mujoco model="rover">
  <compiler angle="radian"/>

  <default>
    <joint axis="0 1 0"/>
    <velocity kv="1" forcerange="-0.6 0.6"/>
    <default class="collider">
      <geom group="3" contype="1" conaffinity="0" rgba="0.6 0.6 0.6 1"/>
      <default class="tyre_collider"><geom type="sphere" size="0.08"/></default>
    </default>
    <default class="visual">
      <geom group="2" contype="0" conaffinity="0" mass="0" type="cylinder"/>
      <default class="paint">
        <geom rgba="0.9 0.91 0.93 1"/>
        <default class="spoke"><geom type="box" size="0.076 0.025 0.012"/></default>
      </default>
      <default class="graphite">
        <geom rgba="0.12 0.13 0.16 1"/>
        <default class="tyre"><geom fromto="0 -0.02 0 0 0.02 0" size="0.08"/></default>
      </default>
      <default class="aluminium">
        <geom rgba="0.55 0.58 0.63 1"/>
        <default class="rim"><geom fromto="0 -0.022 0 0 0.022 0" size="0.058"/></default>
      </default>
    </default>
  </default>

  <worldbody>
    <body name="chassis" pos="0 0 0.08">
      <freejoint/>
      <inertial pos="-0.12 0 0" mass="5" diaginertia="0.03 0.06 0.08"/>
      <geom class="collider" type="box" pos="-0.12 0 0.02" size="0.22 0.11 0.05"/>
      <geom name="skid" class="collider" type="sphere" pos="-0.3 0 -0.055" size="0.025"/>
      <geom class="graphite" type="box" pos="-0.12 0 -0.008" size="0.21 0.1 0.022"/>
      <geom class="paint" type="box" pos="-0.12 0 0.04" size="0.19 0.08 0.03"/>
      <geom class="paint" type="capsule" fromto="-0.31 0.08 0.04 0.07 0.08 0.04" size="0.03"/>
      <geom class="paint" type="capsule" fromto="-0.31 -0.08 0.04 0.07 -0.08 0.04" size="0.03"/>
      <geom class="paint" fromto="-0.31 -0.08 0.04 -0.31 0.08 0.04" size="0.03"/>
      <geom class="paint" fromto="0.07 -0.08 0.04 0.07 0.08 0.04" size="0.03"/>
      <geom class="graphite" type="box" pos="-0.17 0 0.072" size="0.12 0.07 0.004"/>
      <geom class="graphite" type="capsule" fromto="0.095 -0.09 -0.01 0.095 0.09 -0.01" size="0.016"/>
      <geom class="aluminium" fromto="0 -0.15 0 0 0.15 0" size="0.014"/>
      <geom class="aluminium" fromto="0.02 0 0.07 0.02 0 0.17" size="0.009"/>
      <geom class="graphite" type="capsule" fromto="0.02 -0.035 0.185 0.02 0.035 0.185" size="0.022"/>
      <geom class="aluminium" fromto="0.03 0.028 0.185 0.045 0.028 0.185" size="0.01"/>
      <geom class="aluminium" fromto="0.03 -0.028 0.185 0.045 -0.028 0.185" size="0.01"/>
      <geom class="graphite" fromto="-0.3 0 -0.055 -0.3 0 -0.03" size="0.03"/>
      <geom class="aluminium" type="sphere" pos="-0.3 0 -0.055" size="0.025"/>

      <body name="left_wheel" pos="0 0.14 0">
        <joint name="left_axle"/>
        <inertial pos="0 0 0" mass="0.5" diaginertia="0.0009 0.0016 0.0009"/>
        <geom name="left_tyre" class="tyre_collider"/>
        <geom class="tyre"/>
        <geom class="rim"/>
        <geom class="spoke"/>
      </body>
      <body name="right_wheel" pos="0 -0.14 0">
        <joint name="right_axle"/>
        <inertial pos="0 0 0" mass="0.5" diaginertia="0.0009 0.0016 0.0009"/>
        <geom name="right_tyre" class="tyre_collider"/>
        <geom class="tyre"/>
        <geom class="rim"/>
        <geom class="spoke"/>
      </body>
    </body>
  </worldbody>

  <actuator>
    <velocity name="left_motor" joint="left_axle"/>
    <velocity name="right_motor" joint="right_axle"/>
  </actuator>

  <keyframe>
    <key name="rest" qpos="0 0 0.08 1 0 0 0  0 0"/>
  </keyframe>
</mujoco>
