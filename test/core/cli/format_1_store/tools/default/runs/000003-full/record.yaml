format: 1
run: 3
mode: full
time: '2026-12-25T06:17:48+00:00'
supervised: false
outcome: rejected
findings:
- code: tool_changed
  message: 'The mass is 1.963 kg, and was 1.184 kg: a change of +0.778 kg, where 0.050 kg is allowed.'
  advice: If that is intended, run `auto-calibrate accept`, or a full run with accept_change. Otherwise
    look for a part left in the tool, a lost one, or a taut cable.
  blocking: true
calibration:
  format: 1
  mass_kg: 1.9626598071470434
  com_sensor_m: [-0.001214165121781493, 0.00038606561712195016, 0.10173167631026568]
  force_bias_N: [3.139719460686636, -1.8707025530332657, 6.002476644346315]
  torque_bias_Nm: [0.09735854212285916, -0.06466909221240998, 0.019984568714143947]
  diagnostics:
    rank: 10
    required_rank: 10
    condition_number: 17.657316042940273
    force_rmse_N: 0.06267562308384163
    torque_rmse_Nm: 0.0008540268423329677
    model: auto
    poses: 7
    left_out: []
  ci95:
    mass_kg: 0.050040346092470565
    com_sensor_m: [0.0015124402670186753, 0.0007233837562877869, 0.0038198611423703598]
    force_bias_N: [0.25678250538183783, 0.2462605049650943, 0.5792157280690676]
    torque_bias_Nm: [0.006334939883283506, 0.018145158006629587, 0.0038136652329658904]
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
    gravity_shift_base: [0.000359107378041126, 0.0006425150410600238, 2.762328144001458e-08]
    load:
    - [-0.02521123844578499, 0.00560330639900901, 0.01045975031034861]
    - [0.008892834834916387, 0.0058934800030665535, 0.008639920543984077]
    - [-0.00791695199944252, 0.015068317891869184, 0.040261727404788505]
    - [-0.0004024654800891103, 0.0023388518415992654, -0.00038874451871478223]
    - [0.003450665095823563, 0.0014621023205716023, -0.001990086377363203]
    - [7.205550702031388e-05, -0.0002724501235843017, 6.0355737576727085e-05]
    offset: [-0.0701803485298802, -0.06461821967448267, -0.28391761593444276, 0.0009139162483154523, 0.011979285418143318,
      -0.00021519950637470878]
  findings:
  - code: tool_changed
    message: 'The mass is 1.963 kg, and was 1.184 kg: a change of +0.778 kg, where 0.050 kg is allowed.'
    advice: If that is intended, run `auto-calibrate accept`, or a full run with accept_change. Otherwise
      look for a part left in the tool, a lost one, or a taut cable.
    blocking: true
  held_out:
    force_rmse_N: 0.07960816924485052
    torque_rmse_Nm: 0.0013119969687063696
    poses: 1
    method: validation_poses
  provenance:
    time: '2026-12-25T06:17:50+00:00'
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
      run: 3
      fit_run: 3
      previous_fit_run: 1
      route_run: 0
      bias_moved_N: 0.0
      bias_moved_Nm: 0.0
      checked_time: '2026-12-25T06:17:48+00:00'
  bias_valid: true
