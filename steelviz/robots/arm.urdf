<!-- arm.xml as a URDF, which has no servos, armature, keyframes or capsules. -->
<robot name="arm">
  <material name="paint"><color rgba="0.9 0.91 0.93 1"/></material>
  <material name="graphite"><color rgba="0.12 0.13 0.16 1"/></material>
  <material name="aluminium"><color rgba="0.55 0.58 0.63 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="0 0 0.04"/><mass value="4"/>
      <inertia ixx="0.008" iyy="0.008" izz="0.011" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0 0.045"/><geometry><cylinder radius="0.07" length="0.09"/></geometry></collision>
    <visual><origin xyz="0 0 0.008"/><geometry><cylinder radius="0.1" length="0.016"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.048"/><geometry><cylinder radius="0.07" length="0.064"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.087"/><geometry><cylinder radius="0.064" length="0.014"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="80" velocity="20"/>
  </joint>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 -0.03"/><mass value="2"/>
      <inertia ixx="0.005" iyy="0.005" izz="0.004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.065"/></geometry></collision>
    <visual><origin xyz="0 0 -0.063"/><geometry><cylinder radius="0.06" length="0.086"/></geometry><material name="paint"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.062" length="0.124"/></geometry><material name="paint"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.05" length="0.144"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.026" length="0.152"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="0.3" effort="80" velocity="20"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.16 0 0"/><mass value="2"/>
      <inertia ixx="0.002" iyy="0.02" izz="0.02" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.19 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.042" length="0.26"/></geometry></collision>
    <visual><origin xyz="0.0625 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.044" length="0.045"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.2025 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.04" length="0.235"/></geometry><material name="paint"/></visual>
    <visual><origin xyz="0.32 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.05" length="0.096"/></geometry><material name="paint"/></visual>
    <visual><origin xyz="0.32 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.114"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.32 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.02" length="0.122"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0.32 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="40" velocity="20"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0.16 0 0"/><mass value="1"/>
      <inertia ixx="0.0006" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.18 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.034" length="0.28"/></geometry></collision>
    <visual><origin xyz="0.05 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.037" length="0.04"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.13 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.033" length="0.12"/></geometry><material name="paint"/></visual>
    <visual><origin xyz="0.245 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.025" length="0.11"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0.32 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.037" length="0.072"/></geometry><material name="paint"/></visual>
    <visual><origin xyz="0.32 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.029" length="0.086"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.32 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.014" length="0.092"/></geometry><material name="aluminium"/></visual>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="hand"/><origin xyz="0.32 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.2" upper="2.2" effort="15" velocity="20"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="0 0 -0.07"/><mass value="0.4"/>
      <inertia ixx="0.0007" iyy="0.0004" izz="0.0005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0 -0.085"/><geometry><box size="0.044 0.116 0.034"/></geometry></collision>
    <visual><origin xyz="0 0 -0.039"/><geometry><cylinder radius="0.022" length="0.038"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0 -0.063"/><geometry><cylinder radius="0.03" length="0.014"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 -0.085"/><geometry><box size="0.044 0.116 0.034"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 -0.08"/><geometry><box size="0.046 0.118 0.008"/></geometry><material name="paint"/></visual>
  </link>

  <joint name="left_slide" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><origin xyz="0 0 -0.16"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="1"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <origin xyz="0 0.007 0.015"/><mass value="0.05"/>
      <inertia ixx="2.4e-05" iyy="2.6e-05" izz="5e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0.005 0"/><geometry><box size="0.03 0.01 0.03"/></geometry></collision>
    <visual><origin xyz="0 0.009 0.023"/><geometry><box size="0.024 0.01 0.072"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 0.003 0"/><geometry><box size="0.03 0.006 0.03"/></geometry><material name="graphite"/></visual>
  </link>

  <joint name="right_slide" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><origin xyz="0 0 -0.16"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="1"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0 -0.007 0.015"/><mass value="0.05"/>
      <inertia ixx="2.4e-05" iyy="2.6e-05" izz="5e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 -0.005 0"/><geometry><box size="0.03 0.01 0.03"/></geometry></collision>
    <visual><origin xyz="0 -0.009 0.023"/><geometry><box size="0.024 0.01 0.072"/></geometry><material name="aluminium"/></visual>
    <visual><origin xyz="0 -0.003 0"/><geometry><box size="0.03 0.006 0.03"/></geometry><material name="graphite"/></visual>
  </link>
</robot>
