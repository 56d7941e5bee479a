# yaml-language-server: $schema=pose_set.schema.json
#
# For everyday use. Tilts up to 60°.
#
# Copy this file, edit it, and run `auto-calibrate check` on the copy.
# A pose is the reference turned by roll_deg about its x axis, then by pitch_deg about the new y
# axis. Its tilt is acos(cos roll · cos pitch). The planner chooses the order and each yaw, unless
# you add `keep_order: true` to the file, or `yaw_deg` or `joints` to a pose.
format: 1
name: standard
reference: down  # where the sensor's z axis points at roll 0, pitch 0: down or up
poses:
  - {roll_deg: 0, pitch_deg: 0}  # the reference, measured first and last
  # A ring on the tilt limit gives mass, centre of mass and the gains along x and y.
  - {roll_deg: 54, pitch_deg: 31}
  - {roll_deg: 16, pitch_deg: 58}
  - {roll_deg: -28, pitch_deg: 55}
  - {roll_deg: -59, pitch_deg: 10}
  - {roll_deg: -37, pitch_deg: -51}
  - {roll_deg: 6, pitch_deg: -59}
  - {roll_deg: 47, pitch_deg: -42}
  # A second tilt gives the gain along z.
  - {roll_deg: -14, pitch_deg: -14}
validation:  # between the others; the fit is judged by them
  - {roll_deg: 36, pitch_deg: 0}
  - {roll_deg: -36, pitch_deg: 0}
