format: 1
mass_kg: 1.1910762125479282
com_sensor_m: [0.01007584321008951, -0.02014278109649308, 0.06045800169016976]
force_bias_N: [3.0222934469251843, -2.0033655183271484, 6.654357620522957]
torque_bias_Nm: [0.10015489306566455, -0.04996479306644497, 0.01992089135242031]
diagnostics:
  rank: 10
  required_rank: 10
  condition_number: 11.530120214207924
  force_rmse_N: 0.008839087117521823
  torque_rmse_Nm: 0.0003435626067088758
  model: auto
  poses: 15
  left_out: [7]
ci95:
  mass_kg: 0.03951639771783705
  com_sensor_m: [0.0002279352896328214, 0.0005358220722415925, 0.001822942295689865]
  force_bias_N: [0.255001716068092, 0.09404298510707468, 0.09668883803255049]
  torque_bias_Nm: [0.0013014446053795372, 0.012501180419903385, 0.003499146833213577]
conventions:
  gravity_base: [0.0, 0.0, -9.80665]
  reaction_sign: true
  mirrored_axis: ''
  torque_unit: ''
  wrench_in_base_frame: false
  quaternion_order: xyzw
  inverted_orientation: false
  mounting_rpy_deg: [0.0, 0.0, 0.0]
corrections:
  gravity_shift_base: [0.0017374260382159816, -0.0009920974071050345, 2.0409143530741858e-07]
  load:
  - [-0.029113234974971647, 0.020283806071530065, 0.005642078167165802]
  - [-0.01705236567562957, -0.03030722141339659, -0.010880301109382982]
  - [0.013079297915024992, -0.009412088461153512, 0.03693333672719756]
  - [9.981460311517341e-07, -5.4434365748395885e-06, -8.029087845768529e-06]
  - [-1.9019215621446373e-06, 5.665021581151949e-07, -2.7972238497760843e-06]
  - [1.1555345036544373e-05, 5.548215357625147e-06, -4.022287598397619e-08]
  offset: [-0.13365401981453084, -0.0242068206603272, 0.022834216798886864, -1.5695322541336987e-05, 4.242601127713713e-05,
    5.6937127232606355e-05]
findings:
- code: outlier_pose
  message: 'Pose 7: off by 3.81 N and 0.000 N·m, and left out.'
  advice: Give the cables slack at every pose, and keep the tool clear.
  blocking: false
- code: drift
  message: The bias drifts by 1.51 N and 0.000 N·m, most in fz. That is removed, and the bias is that
    of the run's end.
  advice: Let the sensor warm up, and measure the bias again before fine work.
  blocking: false
held_out:
  force_rmse_N: 0.016344484902095786
  torque_rmse_Nm: 0.0005061051471470235
  poses: 2
  method: validation_poses
provenance:
  time: '2026-12-25T06:15:00+00:00'
  gravity_base: [0.0, 0.0, -9.80665]
  gain_tolerance: 0.03
  version: 0.1.0
  sensor_frame: ft_sensor
  samples: samples.csv
precompensated:
  mass_kg: 0.5
  com_sensor_m: [0.0, 0.0, 0.02]
  total_com_m: [0.007096721649711006, -0.014187171010137438, 0.04849579638269515]
bias_valid: true
