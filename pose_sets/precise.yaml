# yaml-language-server: $schema=pose_set.schema.json
#
# Twice the poses of standard, for the least error. Tilts up to 60°.
#
# Copy this file, edit it, and run `auto-calibrate check` on the copy.
# A pose is the reference turned by roll_deg about its x axis, then by pitch_deg about the new y
# axis. Its tilt is acos(cos roll · cos pitch). The planner chooses the order and each yaw, unless
# you add `keep_order: true` to the file, or `yaw_deg` or `joints` to a pose.
format: 1
name: precise
reference: down  # where the sensor's z axis points at roll 0, pitch 0: down or up
poses:
  - {roll_deg: 0, pitch_deg: 0}  # the reference, measured first and last
  # A ring on the tilt limit gives mass, centre of mass and the gains along x and y.
  - {roll_deg: 58, pitch_deg: 17}
  - {roll_deg: 45, pitch_deg: 45}
  - {roll_deg: 24, pitch_deg: 56}
  - {roll_deg: 2, pitch_deg: 59}
  - {roll_deg: -19, pitch_deg: 58}
  - {roll_deg: -40, pitch_deg: 49}
  - {roll_deg: -56, pitch_deg: 25}
  - {roll_deg: -58, pitch_deg: -17}
  - {roll_deg: -45, pitch_deg: -45}
  - {roll_deg: -24, pitch_deg: -56}
  - {roll_deg: -2, pitch_deg: -59}
  - {roll_deg: 19, pitch_deg: -58}
  - {roll_deg: 40, pitch_deg: -49}
  - {roll_deg: 56, pitch_deg: -25}
  # A second tilt gives the gain along z.
  - {roll_deg: 14, pitch_deg: 14}
  - {roll_deg: -19, pitch_deg: 5}
  - {roll_deg: 5, pitch_deg: -19}
validation:  # between the others; the fit is judged by them
  - {roll_deg: 37, pitch_deg: 16}
  - {roll_deg: -13, pitch_deg: 38}
  - {roll_deg: -37, pitch_deg: -16}
  - {roll_deg: 13, pitch_deg: -38}
