format: 1
run: 2
mode: bias
time: '2026-12-25T06:17:48+00:00'
supervised: false
outcome: accepted
findings: []
calibration:
  format: 1
  mass_kg: 1.1843964465421069
  com_sensor_m: [0.009136966897049695, -0.01941797142675368, 0.0608079818597661]
  force_bias_N: [3.181246229111731, -1.9901345212405013, 5.732569252017953]
  torque_bias_Nm: [0.09827549112003472, -0.05814212673136346, 0.018710465956295136]
  diagnostics:
    rank: 10
    required_rank: 10
    condition_number: 17.657316042940217
    force_rmse_N: 0.06766621122604453
    torque_rmse_Nm: 0.0005543310274451293
    model: auto
    poses: 7
    left_out: []
  ci95:
    mass_kg: 0.03121784327622837
    com_sensor_m: [0.0014386554386492888, 0.001240056828394825, 0.0023554398517424465]
    force_bias_N: [0.18853913771714279, 0.16633956706947994, 0.363325003283563]
    torque_bias_Nm: [0.010254741157309573, 0.009403202293251315, 0.004883739471642619]
  conventions:
    gravity_base: [0.0, 0.0, -9.80665]
    reaction_sign: false
    mirrored_axis: ''
    torque_unit: ''
    wrench_in_base_frame: false
    quaternion_order: xyzw
    inverted_orientation: false
    mounting_rpy_deg: [0.0, 0.0, 0.0]
  corrections:
    gravity_shift_base: [0.002563488757121717, -1.751376380535529e-05, 3.350676056612656e-07]
    load:
    - [-0.0004378029281217888, 0.005494623996943069, 0.004543728339396121]
    - [0.006596762252180371, -0.0036586584441209435, 0.0019250878936139853]
    - [-0.00763347619322719, 0.0071962537763041465, 0.010124382386069275]
    - [-0.00024496116325701807, 0.0008520001889797818, -0.0002642926872628189]
    - [0.001210380176506723, 0.000671330657693913, -0.0010955632724886505]
    - [3.634554613760055e-06, -0.00013733179403106754, -0.0003004100083705643]
    offset: [-0.03422151611422786, -0.009370152152725408, -0.07320462356190305, 0.0010671035012244923,
      0.006795233719586041, 0.002182704882817129]
  findings: []
  held_out:
    force_rmse_N: 0.1466930076910971
    torque_rmse_Nm: 0.0015601787192616645
    poses: 1
    method: validation_poses
  provenance:
    time: '2026-12-25T06:17:47+00:00'
    gravity_base: [0.0, 0.0, -9.80665]
    gain_tolerance: 0.03
    version: 0.1.0
    base_frame: world
    sensor_frame: ft_sensor
    simulated: true
    flange_frame: flange
    flange_T_sensor:
    - [1.0, 0.0, 0.0, 0.0]
    - [0.0, 1.0, 0.0, 0.0]
    - [0.0, 0.0, 1.0, 0.033]
    - [0.0, 0.0, 0.0, 1.0]
    tool: default
    history:
      run: 2
      fit_run: 1
      previous_fit_run: 0
      route_run: 1
      bias_moved_N: 0.515067809047184
      bias_moved_Nm: 0.0013238520284222564
      checked_time: '2026-12-25T06:17:46+00:00'
  bias_valid: true
