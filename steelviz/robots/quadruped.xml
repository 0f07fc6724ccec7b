<!-- A quadruped of 12 kg, with three servos in each leg. Its parts collide with the world, and not with each other. -->
<mujoco model="quadruped">
  <compiler angle="radian"/>

  <default>
    <joint armature="0.01"/>
    <position kp="100" kv="3" forcerange="-35 35"/>
    <default class="abduction"><joint axis="1 0 0" range="-0.8 0.8"/></default>
    <default class="hip"><joint axis="0 1 0" range="-1 2.8"/></default>
    <default class="knee"><joint axis="0 1 0" range="-2.7 -0.3"/></default>
    <default class="collider">
      <geom group="3" contype="1" conaffinity="0" rgba="0.6 0.6 0.6 1"/>
      <default class="thigh_collider"><geom type="capsule" fromto="0 0 0 0 0 -0.2" size="0.02"/></default>
      <default class="foot_collider"><geom type="sphere" pos="0 0 -0.2" size="0.022"/></default>
    </default>
    <default class="visual">
      <geom group="2" contype="0" conaffinity="0" mass="0" type="cylinder"/>
      <default class="paint">
        <geom rgba="0.9 0.91 0.93 1"/>
        <default class="thigh"><geom type="capsule" fromto="0 0 0 0 0 -0.19" size="0.016"/></default>
        <default class="thigh_shell"><geom type="ellipsoid" pos="0 0 -0.07" size="0.034 0.022 0.11"/></default>
      </default>
      <default class="graphite">
        <geom rgba="0.12 0.13 0.16 1"/>
        <default class="abduction_motor"><geom fromto="-0.04 0 0 0.04 0 0" size="0.04"/></default>
        <default class="hip_motor"><geom fromto="0 -0.03 0 0 0.03 0" size="0.044"/></default>
        <default class="knee_cap"><geom fromto="0 -0.02 0 0 0.02 0" size="0.021"/></default>
        <default class="foot"><geom type="sphere" pos="0 0 -0.2" size="0.022"/></default>
      </default>
      <default class="aluminium">
        <geom rgba="0.55 0.58 0.63 1"/>
        <default class="hip_cap"><geom fromto="0 -0.034 0 0 0.034 0" size="0.024"/></default>
        <default class="shank"><geom type="capsule" fromto="0 0 0 0 0 -0.19" size="0.011"/></default>
      </default>
    </default>
  </default>

  <worldbody>
    <body name="trunk" pos="0 0 0.3007">
      <freejoint/>
      <inertial pos="0 0 0" mass="6" diaginertia="0.02 0.09 0.1"/>
      <geom class="collider" type="box" size="0.26 0.08 0.05"/>
      <geom class="graphite" type="box" size="0.25 0.05 0.04"/>
      <geom class="graphite" type="box" pos="0 0 -0.02" size="0.135 0.078 0.03"/>
      <geom class="paint" type="box" pos="0 0 0.035" size="0.24 0.05 0.03"/>
      <geom class="paint" type="capsule" fromto="-0.24 0.05 0.035 0.24 0.05 0.035" size="0.03"/>
      <geom class="paint" type="capsule" fromto="-0.24 -0.05 0.035 0.24 -0.05 0.035" size="0.03"/>
      <geom class="paint" fromto="-0.24 -0.05 0.035 -0.24 0.05 0.035" size="0.03"/>
      <geom class="paint" fromto="0.24 -0.05 0.035 0.24 0.05 0.035" size="0.03"/>
      <geom class="graphite" type="capsule" fromto="0.262 -0.035 0.01 0.262 0.035 0.01" size="0.032"/>
      <geom class="aluminium" fromto="0.28 0.028 0.012 0.297 0.028 0.012" size="0.012"/>
      <geom class="aluminium" fromto="0.28 -0.028 0.012 0.297 -0.028 0.012" size="0.012"/>
      <geom class="graphite" type="box" pos="-0.04 0 0.066" size="0.12 0.038 0.004"/>
      <geom class="aluminium" fromto="0.16 0 0.06 0.16 0 0.078" size="0.022"/>
      <geom class="graphite" fromto="0.16 0 0.078 0.16 0 0.096" size="0.028"/>

      <body name="FL_yoke" pos="0.19 0.055 0">
        <joint name="FL_abduction" class="abduction"/>
        <inertial pos="0 0 0" mass="0.5" diaginertia="0.0004 0.0005 0.0004"/>
        <geom class="abduction_motor"/>
        <body name="FL_thigh" pos="0 0.07 0">
          <joint name="FL_hip" class="hip"/>
          <inertial pos="0 0 -0.04" mass="0.8" diaginertia="0.004 0.004 0.0007"/>
          <geom class="thigh_collider"/>
          <geom class="hip_motor"/>
          <geom class="hip_cap"/>
          <geom class="thigh"/>
          <geom class="thigh_shell"/>
          <body name="FL_shank" pos="0 0 -0.2">
            <joint name="FL_knee" class="knee"/>
            <inertial pos="0 0 -0.1" mass="0.2" diaginertia="0.001 0.001 0.00003"/>
            <geom name="FL_foot" class="foot_collider"/>
            <geom class="knee_cap"/>
            <geom class="shank"/>
            <geom class="foot"/>
          </body>
        </body>
      </body>

      <body name="FR_yoke" pos="0.19 -0.055 0">
        <joint name="FR_abduction" class="abduction"/>
        <inertial pos="0 0 0" mass="0.5" diaginertia="0.0004 0.0005 0.0004"/>
        <geom class="abduction_motor"/>
        <body name="FR_thigh" pos="0 -0.07 0">
          <joint name="FR_hip" class="hip"/>
          <inertial pos="0 0 -0.04" mass="0.8" diaginertia="0.004 0.004 0.0007"/>
          <geom class="thigh_collider"/>
          <geom class="hip_motor"/>
          <geom class="hip_cap"/>
          <geom class="thigh"/>
          <geom class="thigh_shell"/>
          <body name="FR_shank" pos="0 0 -0.2">
            <joint name="FR_knee" class="knee"/>
            <inertial pos="0 0 -0.1" mass="0.2" diaginertia="0.001 0.001 0.00003"/>
            <geom name="FR_foot" class="foot_collider"/>
            <geom class="knee_cap"/>
            <geom class="shank"/>
            <geom class="foot"/>
          </body>
        </body>
      </body>

      <body name="RL_yoke" pos="-0.19 0.055 0">
        <joint name="RL_abduction" class="abduction"/>
        <inertial pos="0 0 0" mass="0.5" diaginertia="0.0004 0.0005 0.0004"/>
        <geom class="abduction_motor"/>
        <body name="RL_thigh" pos="0 0.07 0">
          <joint name="RL_hip" class="hip"/>
          <inertial pos="0 0 -0.04" mass="0.8" diaginertia="0.004 0.004 0.0007"/>
          <geom class="thigh_collider"/>
          <geom class="hip_motor"/>
          <geom class="hip_cap"/>
          <geom class="thigh"/>
          <geom class="thigh_shell"/>
          <body name="RL_shank" pos="0 0 -0.2">
            <joint name="RL_knee" class="knee"/>
            <inertial pos="0 0 -0.1" mass="0.2" diaginertia="0.001 0.001 0.00003"/>
            <geom name="RL_foot" class="foot_collider"/>
            <geom class="knee_cap"/>
            <geom class="shank"/>
            <geom class="foot"/>
          </body>
        </body>
      </body>

      <body name="RR_yoke" pos="-0.19 -0.055 0">
        <joint name="RR_abduction" class="abduction"/>
        <inertial pos="0 0 0" mass="0.5" diaginertia="0.0004 0.0005 0.0004"/>
        <geom class="abduction_motor"/>
        <body name="RR_thigh" pos="0 -0.07 0">
          <joint name="RR_hip" class="hip"/>
          <inertial pos="0 0 -0.04" mass="0.8" diaginertia="0.004 0.004 0.0007"/>
          <geom class="thigh_collider"/>
          <geom class="hip_motor"/>
          <geom class="hip_cap"/>
          <geom class="thigh"/>
          <geom class="thigh_shell"/>
          <body name="RR_shank" pos="0 0 -0.2">
            <joint name="RR_knee" class="knee"/>
            <inertial pos="0 0 -0.1" mass="0.2" diaginertia="0.001 0.001 0.00003"/>
            <geom name="RR_foot" class="foot_collider"/>
            <geom class="knee_cap"/>
            <geom class="shank"/>
            <geom class="foot"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position name="FL_abduction_servo" joint="FL_abduction"/>
    <position name="FL_hip_servo" joint="FL_hip"/>
    <position name="FL_knee_servo" joint="FL_knee"/>
    <position name="FR_abduction_servo" joint="FR_abduction"/>
    <position name="FR_hip_servo" joint="FR_hip"/>
    <position name="FR_knee_servo" joint="FR_knee"/>
    <position name="RL_abduction_servo" joint="RL_abduction"/>
    <position name="RL_hip_servo" joint="RL_hip"/>
    <position name="RL_knee_servo" joint="RL_knee"/>
    <position name="RR_abduction_servo" joint="RR_abduction"/>
    <position name="RR_hip_servo" joint="RR_hip"/>
    <position name="RR_knee_servo" joint="RR_knee"/>
  </actuator>

  <keyframe>
    <key name="stand" qpos="0 0 0.3007 1 0 0 0  0 0.8 -1.6  0 0.8 -1.6  0 0.8 -1.6  0 0.8 -1.6"
         ctrl="0 0.8 -1.6  0 0.8 -1.6  0 0.8 -1.6  0 0.8 -1.6"/>
  </keyframe>
</mujoco>
