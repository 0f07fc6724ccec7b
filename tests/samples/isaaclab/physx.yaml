sim:
  device: cuda:0
  dt: 0.005
  physx:
    solver_type: 1
    max_position_iteration_count: 16
    enable_ccd: true
    bounce_threshold_velocity: 0.2
    gpu_max_rigid_contact_count: 8388608
  physics_material:
    func: isaaclab.sim.spawners.materials.physics_materials:spawn_rigid_body_material
    static_friction: 0.5
    dynamic_friction: 0.4
scene:
  crate:
    spawn:
      rigid_props:
        solver_position_iteration_count: 32
        max_depenetration_velocity: 5.0
        max_angular_velocity: 180.0
      collision_props:
        contact_offset: 0.02
        rest_offset: 0.005
  robot:
    spawn:
      rigid_props:
        disable_gravity: true
        max_depenetration_velocity: 1.0
        solver_position_iteration_count: 2
        linear_damping: null
      collision_props: null
      articulation_props:
      - enabled_self_collisions: false
        solver_position_iteration_count: 4
        solver_velocity_iteration_count: 1
      - self_collision_enabled: true
    actuators:
      hips:
        class_type: isaaclab.actuators.actuator_pd:DCMotor
        joint_names_expr: &id001
        - .*_hip_joint
        effort_limit: 23.5
        effort_limit_sim: 1000000000.0
        saturation_effort: 23.5
        stiffness: 40.0
        damping: null
      knees:
        class_type: isaaclab.actuators.actuator_pd:ImplicitActuator
        joint_names_expr:
        - .*_(thigh|calf)_joint
        effort_limit_sim: 30.0
        velocity_limit_sim: 20.0
        stiffness:
          .*_calf_joint: 60.0
        damping: 2.0
  light:
    spawn:
      intensity: 750.0
events:
  add_mass:
    func: isaaclab.envs.mdp.events:randomize_rigid_body_mass
    params:
      joint_names: *id001
  reset_base:
    func: isaaclab.envs.mdp.events:reset_root_state_uniform
