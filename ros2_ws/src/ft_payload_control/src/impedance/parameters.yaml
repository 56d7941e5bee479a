impedance_parameters:
  joints:
    type: string_array
    default_value: []
    description: "The joints that move tool.link, from the base outward."
    read_only: true
  gravity_compensation:
    type: string
    default_value: ""
    description: "whole_arm, or tool_only for a robot that adds the weight of its own links. There is no default."
    read_only: true
  gravity:
    type: double_array
    default_value: [0.0, 0.0, -9.80665]
    description: "In m/s^2, along the axes of the URDF's root."
    read_only: true
    validation:
      fixed_size<>: [3]
      element_bounds<>: [-100.0, 100.0]
  tool:
    link:
      type: string
      default_value: ""
      description: "The tool is given in this link's frame, and replaces every link beyond it."
      read_only: true
    mass_kg:
      type: double
      default_value: -1.0
      description: "The tool's mass. It must be set."
      read_only: true
    com_m:
      type: double_array
      default_value: [0.0, 0.0, 0.0]
      description: "Its centre of mass."
      read_only: true
      validation:
        fixed_size<>: [3]
        element_bounds<>: [-10.0, 10.0]
    inertia_kgm2:
      type: double_array
      default_value: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
      description: "ixx, iyy, izz, ixy, ixz and iyz about that centre."
      read_only: true
      validation:
        fixed_size<>: [6]
        element_bounds<>: [-1000.0, 1000.0]
  robot_payload:
    mass_kg:
      type: double
      default_value: 0.0
      description: "With tool_only, the part of the tool that is set on the robot, which holds it by itself."
      read_only: true
      validation:
        bounds<>: [0.0, 10000.0]
    com_m:
      type: double_array
      default_value: [0.0, 0.0, 0.0]
      description: "Its centre of mass, in tool.link."
      read_only: true
      validation:
        fixed_size<>: [3]
        element_bounds<>: [-10.0, 10.0]
  joint:
    stiffness:
      type: double_array
      default_value: [0.0]
      description: "In N m/rad. One value, or one for each joint."
    damping:
      type: double_array
      default_value: [0.0]
      description: "In N m s/rad. One value, or one for each joint."
  cartesian:
    stiffness:
      type: double_array
      default_value: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
      description: "Along x, y and z in N/m, then about them in N m/rad."
      validation:
        fixed_size<>: [6]
    damping:
      type: double_array
      default_value: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
      description: "Likewise, in N s/m and N m s/rad."
      validation:
        fixed_size<>: [6]
    axes:
      type: string
      default_value: "base"
      description: "Whose axes those are: base is the URDF's root, and tool is cartesian.frame."
      read_only: true
      validation:
        one_of<>: [["base", "tool"]]
    frame:
      type: string
      default_value: ""
      description: "The link on which the spring acts. If empty, tool.link."
      read_only: true
    offset_m:
      type: double_array
      default_value: [0.0, 0.0, 0.0]
      description: "The point of that link."
      read_only: true
      validation:
        fixed_size<>: [3]
        element_bounds<>: [-10.0, 10.0]
  null_space:
    stiffness:
      type: double
      default_value: 0.0
      description: "Pulls spare joints to the posture, in N m/rad."
    damping:
      type: double
      default_value: 0.0
      description: "In N m s/rad."
    posture:
      type: double_array
      default_value: []
      description: "One position for each joint. If empty, those at activation."
      read_only: true
  feed_forward:
    inertia:
      type: bool
      default_value: false
      description: "Add the torque that accelerates the arm towards a target."
      read_only: true
    coriolis:
      type: bool
      default_value: false
      description: "Add the Coriolis and centrifugal torques."
      read_only: true
  target:
    speed_m_s:
      type: double
      default_value: 0.1
      description: "The speed at which a spring's anchor moves to its target."
      read_only: true
      validation:
        gt<>: [0.0]
        lt_eq<>: [10.0]
    speed_rad_s:
      type: double
      default_value: 0.3
      description: "Likewise for a rotation, and for the joints."
      read_only: true
      validation:
        gt<>: [0.0]
        lt_eq<>: [10.0]
    timeout_s:
      type: double
      default_value: 0.5
      description: "An anchor stops when its target is older than this. With 0, a target lasts."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
  limits:
    torque:
      type: double_array
      default_value: []
      description: "In N m, if less than the URDF's effort limits. One value, or one for each joint."
      read_only: true
    torque_rate:
      type: double_array
      default_value: [1000.0]
      description: "In N m/s. One value, or one for each joint."
      read_only: true
    force_N:
      type: double
      default_value: 50.0
      description: "The most that the Cartesian spring exerts."
      read_only: true
      validation:
        gt<>: [0.0]
        lt_eq<>: [100000.0]
    moment_Nm:
      type: double
      default_value: 10.0
      description: "Likewise for its moment."
      read_only: true
      validation:
        gt<>: [0.0]
        lt_eq<>: [100000.0]
    joint_margin:
      type: double
      default_value: 0.1
      description: "This far from a joint's limit, in rad or m, a wall begins."
      read_only: true
      validation:
        gt<>: [0.0]
        lt_eq<>: [10.0]
    joint_speed:
      type: double
      default_value: 1.5
      description: "A faster joint, in rad/s or m/s, is a fault. 0 is no limit."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    speed_m_s:
      type: double
      default_value: 0.5
      description: "Likewise for cartesian.frame."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    distance_m:
      type: double
      default_value: 0.0
      description: "Likewise for its distance from where it was activated."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
  hold:
    stiffness:
      type: double_array
      default_value: []
      description: "Holds the arm after a fault, and makes the walls. If empty, the URDF's effort limit for 0.2 rad. One value, or one for each joint."
      read_only: true
    damping:
      type: double_array
      default_value: []
      description: "If empty, that stiffness times 0.08 s. One value, or one for each joint."
      read_only: true
  heartbeat_timeout_s:
    type: double
    default_value: 0.0
    description: "That long without a message on ~/heartbeat is a fault. With 0, none is expected."
    read_only: true
    validation:
      bounds<>: [0.0, 1000000.0]
  interlock_interface:
    type: string
    default_value: ""
    description: "A state interface, such as a compensator's NAME/valid. Any value but 1 is a fault."
    read_only: true
  state_timeout_s:
    type: double
    default_value: 0.05
    description: "After that long with frozen or non-finite joint states, the controller deactivates."
    read_only: true
    validation:
      gt<>: [0.0]
      lt_eq<>: [1.0]
  stop_on_fault:
    type: bool
    default_value: false
    description: "Deactivate on every fault, so that the manager's fallback controllers take over."
    read_only: true
  gear_ratios:
    type: double_array
    default_value: []
    description: "Motor turns for each turn of the joint, to command current. One value, or one for each joint."
    read_only: true
  torque_constants:
    type: double_array
    default_value: []
    description: "The motors' Kt in N m/A. One value, or one for each joint."
    read_only: true
  command_interface:
    type: string
    default_value: ""
    description: "If empty, effort, or current where gear_ratios and torque_constants are given."
    read_only: true
