compensator_parameters:
  sensor:
    name:
      type: string
      default_value: ""
      description: "The sensor whose state interfaces NAME/force.x to NAME/torque.z are read."
      read_only: true
    link:
      type: string
      default_value: ""
      description: "The URDF link that carries the sensor. It comes with the calibration."
    timeout_s:
      type: double
      default_value: 0.1
      description: "The sensor is silent once all six values have repeated for this long. 0 is off."
      read_only: true
      validation:
        bounds<>: [0.0, 60.0]
    detect_zeroing:
      type: bool
      default_value: true
      description: "End the bias when all six channels jump to zero, as after someone else's tare."
      read_only: true
  base_link:
    type: string
    default_value: ""
    description: "The link in which gravity is given. If empty, the URDF's root. It comes with the calibration."
  use_velocities:
    type: bool
    default_value: false
    description: "Read the joints' velocity interfaces too. They count only while they agree with the positions."
    read_only: true
  output:
    frame:
      type: string
      default_value: ""
      description: "The link to which the wrench is moved, with the moment arm. If empty, sensor.link."
      read_only: true
    pose:
      type: double_array
      default_value: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
      description: "A frame in that link, such as a TCP: x, y, z (m), roll, pitch, yaw (rad)."
      read_only: true
      validation:
        fixed_size<>: [6]
        element_bounds<>: [-100.0, 100.0]
    frame_id:
      type: string
      default_value: ""
      description: "The name of that frame in ~/wrench. It is needed with a pose."
      read_only: true
  publish_rate_hz:
    type: double
    default_value: 0.0
    description: "Of ~/wrench. 0 is every cycle."
    read_only: true
    validation:
      bounds<>: [0.0, 1000000.0]
  contact:
    force_N:
      type: double
      default_value: 4.0
      description: "External force, averaged over 40 ms, that counts as contact."
      read_only: true
      validation:
        bounds<>: [0.1, 10000.0]
    torque_Nm:
      type: double
      default_value: 1.0
      description: "The same for the torque."
      read_only: true
      validation:
        bounds<>: [0.01, 1000.0]
  rest:
    force_N:
      type: double
      default_value: 1.0
      description: "At rest, the force varies by less than this over half a second."
      read_only: true
      validation:
        bounds<>: [0.01, 1000.0]
    torque_Nm:
      type: double
      default_value: 0.1
      description: "The same for the torque."
      read_only: true
      validation:
        bounds<>: [0.001, 100.0]
  fade_s:
    type: double
    default_value: 0.5
    description: "How long the output takes to pass over to a new calibration."
    read_only: true
    validation:
      bounds<>: [0.0, 60.0]
  limits:
    force_N:
      type: double
      default_value: 0.0
      description: "A larger external force is a fault. Each limit is off at 0."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    torque_Nm:
      type: double
      default_value: 0.0
      description: "The same for the torque, about the sensor's origin."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    speed_m_s:
      type: double
      default_value: 0.0
      description: "The speed of the output frame if that is on the tool, or else of sensor.link."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    angular_speed_rad_s:
      type: double
      default_value: 0.0
      description: "Its angular speed."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    distance_m:
      type: double
      default_value: 0.0
      description: "Its distance from where it was on activation."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    angle_rad:
      type: double
      default_value: 0.0
      description: "Its rotation since then."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
  command:
    dead_band_N:
      type: double
      default_value: 0.0
      description: "The interfaces command/* have a force that is shorter by this."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    dead_band_Nm:
      type: double
      default_value: 0.0
      description: "The same for the torque."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    max_force_N:
      type: double
      default_value: 0.0
      description: "Their force is no longer than this. 0 is off."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    max_torque_Nm:
      type: double
      default_value: 0.0
      description: "The same for the torque."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
  set_point:
    force_N:
      type: double
      default_value: 0.0
      description: "If not 0, command/* has only the force that is missing to press with this along the axis."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
    axis:
      type: double_array
      default_value: [0.0, 0.0, -1.0]
      description: "The way to press."
      read_only: true
      validation:
        fixed_size<>: [3]
        element_bounds<>: [-1000.0, 1000.0]
    axis_frame:
      type: string
      default_value: "base"
      description: "base, or output for the output frame as it lay on activation."
      read_only: true
      validation:
        one_of<>: [["base", "output"]]
    approach_force_N:
      type: double
      default_value: 0.0
      description: "The most that command/* asks for towards the surface. 0 is off."
      read_only: true
      validation:
        bounds<>: [0.0, 1000000.0]
  heartbeat_timeout_s:
    type: double
    default_value: 0.0
    description: "This long without a message on ~/heartbeat is a fault. 0 is off."
    read_only: true
    validation:
      bounds<>: [0.0, 60.0]
  stop_on_fault:
    type: bool
    default_value: false
    description: "Have the manager stop this controller's chain on any fault, and start its fallback controllers."
    read_only: true
  calibration:
    sensor_origin:
      type: double_array
      default_value: []
      description: "The sensor frame's origin in sensor.link, in m."
    link_R_sensor:
      type: double_array
      default_value: []
      description: "Its axes in that link. Matrices are listed row by row."
    wrench_scale:
      type: double_array
      default_value: []
      description: "From the reading to N and Nm."
    wrench_in_base:
      type: bool
      default_value: false
      description: "The reading is along fixed axes, and not along the sensor's."
    base_R_wrench:
      type: double_array
      default_value: []
      description: "Those axes in base_link."
    gravity_base:
      type: double_array
      default_value: []
      description: "In m/s^2."
    load:
      type: double_array
      default_value: []
      description: "6 x 3: the tool's wrench for each m/s^2 of gravity in the sensor frame."
    bias:
      type: double_array
      default_value: []
      description: "In N and Nm."
    inertial_load:
      type: double_array
      default_value: []
      description: "6 x 12: the tool's wrench for each term of the sensor's motion."
    delay_s:
      type: double
      default_value: 0.0
      description: "A wrench that is read at t acted at t - delay."
    tool:
      type: string
      default_value: ""
      description: "Its name. Another tool's calibration takes over at once."
    valid:
      type: bool
      default_value: false
      description: "False if the bias no longer holds."
