# A pose set with every key of format 1. Never edit it: every later version must open it whole.
format: 1
name: stored
reference: up
keep_order: true
poses:
  - {roll_deg: 0, pitch_deg: 0}
  - {roll_deg: 45.5, pitch_deg: -20}
  - {roll_deg: -30, pitch_deg: 40, yaw_deg: 15}
  - {pitch_deg: -50}
  - {joints: [0.1, -1.5, 1.5, -1.0, 1.2, 0.3]}
  - {roll_deg: 10, pitch_deg: 20, joints_deg: [0, -90, 90, -45, 90, 180]}
validation:
  - {roll_deg: -20, pitch_deg: -10}
