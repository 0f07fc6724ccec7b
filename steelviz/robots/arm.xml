<!-- A table-top arm with a parallel gripper. Its hand points straight down whenever shoulder + elbow + wrist = 0. -->
<mujoco model="arm">
  <compiler angle="radian"/>

  <default>
    <default class="collider">
      <geom group="3" rgba="0.6 0.6 0.6 1"/>
    </default>
    <default class="visual">
      <geom group="2" contype="0" conaffinity="0" mass="0" type="cylinder"/>
      <default class="paint"><geom rgba="0.9 0.91 0.93 1"/></default>
      <default class="graphite"><geom rgba="0.12 0.13 0.16 1"/></default>
      <default class="aluminium"><geom rgba="0.55 0.58 0.63 1"/></default>
    </default>
  </default>

  <worldbody>
    <body name="base">
      <inertial pos="0 0 0.04" mass="4" diaginertia="0.008 0.008 0.011"/>
      <geom class="collider" type="cylinder" fromto="0 0 0 0 0 0.09" size="0.07"/>
      <geom class="graphite" fromto="0 0 0 0 0 0.016" size="0.1"/>
      <geom class="graphite" fromto="0 0 0.016 0 0 0.08" size="0.07"/>
      <geom class="aluminium" fromto="0 0 0.08 0 0 0.094" size="0.064"/>

      <body name="turret" pos="0 0 0.2">
        <joint name="waist" axis="0 0 1" range="-3 3" armature="0.05"/>
        <inertial pos="0 0 -0.03" mass="2" diaginertia="0.005 0.005 0.004"/>
        <geom class="collider" type="sphere" size="0.065"/>
        <geom class="paint" fromto="0 0 -0.106 0 0 -0.02" size="0.06"/>
        <geom class="paint" fromto="0 -0.062 0 0 0.062 0" size="0.062"/>
        <geom class="graphite" fromto="0 -0.072 0 0 0.072 0" size="0.05"/>
        <geom class="aluminium" fromto="0 -0.076 0 0 0.076 0" size="0.026"/>

        <body name="upper_arm">
          <joint name="shoulder" axis="0 1 0" range="-2.6 0.3" armature="0.05"/>
          <inertial pos="0.16 0 0" mass="2" diaginertia="0.002 0.02 0.02"/>
          <geom class="collider" type="capsule" fromto="0.06 0 0 0.32 0 0" size="0.042"/>
          <geom class="graphite" fromto="0.04 0 0 0.085 0 0" size="0.044"/>
          <geom class="paint" fromto="0.085 0 0 0.32 0 0" size="0.04"/>
          <geom class="paint" fromto="0.32 -0.048 0 0.32 0.048 0" size="0.05"/>
          <geom class="graphite" fromto="0.32 -0.057 0 0.32 0.057 0" size="0.04"/>
          <geom class="aluminium" fromto="0.32 -0.061 0 0.32 0.061 0" size="0.02"/>

          <body name="forearm" pos="0.32 0 0">
            <joint name="elbow" axis="0 1 0" range="-2.6 2.6" armature="0.03"/>
            <inertial pos="0.16 0 0" mass="1" diaginertia="0.0006 0.01 0.01"/>
            <geom class="collider" type="capsule" fromto="0.04 0 0 0.32 0 0" size="0.034"/>
            <geom class="graphite" fromto="0.03 0 0 0.07 0 0" size="0.037"/>
            <geom class="paint" fromto="0.07 0 0 0.19 0 0" size="0.033"/>
            <geom class="aluminium" fromto="0.19 0 0 0.3 0 0" size="0.025"/>
            <geom class="paint" fromto="0.32 -0.036 0 0.32 0.036 0" size="0.037"/>
            <geom class="graphite" fromto="0.32 -0.043 0 0.32 0.043 0" size="0.029"/>
            <geom class="aluminium" fromto="0.32 -0.046 0 0.32 0.046 0" size="0.014"/>

            <body name="hand" pos="0.32 0 0">
              <joint name="wrist" axis="0 1 0" range="-2.2 2.2" armature="0.01"/>
              <inertial pos="0 0 -0.07" mass="0.4" diaginertia="0.0007 0.0004 0.0005"/>
              <geom class="collider" type="box" pos="0 0 -0.085" size="0.022 0.058 0.017"/>
              <geom class="aluminium" fromto="0 0 -0.02 0 0 -0.058" size="0.022"/>
              <geom class="graphite" fromto="0 0 -0.056 0 0 -0.07" size="0.03"/>
              <geom class="graphite" type="box" pos="0 0 -0.085" size="0.022 0.058 0.017"/>
              <geom class="paint" type="box" pos="0 0 -0.08" size="0.023 0.059 0.004"/>
              <site name="grip" pos="0 0 -0.16" group="4"/>

              <!-- A finger's position is the distance of its pad from the middle. -->
              <body name="left_finger" pos="0 0 -0.16">
                <joint name="left_slide" type="slide" axis="0 1 0" range="0 0.04"/>
                <inertial pos="0 0.007 0.015" mass="0.05" diaginertia="2.4e-5 2.6e-5 5e-6"/>
                <geom name="left_pad" class="collider" type="box" pos="0 0.005 0" size="0.015 0.005 0.015"/>
                <geom class="aluminium" type="box" pos="0 0.009 0.023" size="0.012 0.005 0.036"/>
                <geom class="graphite" type="box" pos="0 0.003 0" size="0.015 0.003 0.015"/>
              </body>
              <body name="right_finger" pos="0 0 -0.16">
                <joint name="right_slide" type="slide" axis="0 -1 0" range="0 0.04"/>
                <inertial pos="0 -0.007 0.015" mass="0.05" diaginertia="2.4e-5 2.6e-5 5e-6"/>
                <geom name="right_pad" class="collider" type="box" pos="0 -0.005 0" size="0.015 0.005 0.015"/>
                <geom class="aluminium" type="box" pos="0 -0.009 0.023" size="0.012 0.005 0.036"/>
                <geom class="graphite" type="box" pos="0 -0.003 0" size="0.015 0.003 0.015"/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <contact>
    <exclude body1="base" body2="turret"/>
  </contact>

  <actuator>
    <position name="waist_servo" joint="waist" kp="1000" kv="50" forcerange="-80 80"/>
    <position name="shoulder_servo" joint="shoulder" kp="2000" kv="80" forcerange="-80 80"/>
    <position name="elbow_servo" joint="elbow" kp="1000" kv="40" forcerange="-40 40"/>
    <position name="wrist_servo" joint="wrist" kp="200" kv="8" forcerange="-15 15"/>
    <position name="left_servo" joint="left_slide" kp="500" kv="10" forcerange="-100 100"/>
    <position name="right_servo" joint="right_slide" kp="500" kv="10" forcerange="-100 100"/>
  </actuator>

  <keyframe>
    <!-- The open gripper is around the point (0.4, 0, 0.04), and then above it. -->
    <key name="pick" qpos="0 -0.9 1.8 -0.9 0.04 0.04" ctrl="0 -0.9 1.8 -0.9 0.04 0.04"/>
    <key name="raised" qpos="0 -1.3 1.7 -0.4 0.04 0.04" ctrl="0 -1.3 1.7 -0.4 0.04 0.04"/>
  </keyframe>
</mujoco>
