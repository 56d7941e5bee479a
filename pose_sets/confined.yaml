# yaml-language-server: $schema=pose_set.schema.json
#
# For a tight cell or short cables: no tilt beyond 30°. The intervals are wider, and so is the
# error at larger tilts.
#
# Copy this file, edit it, and run `auto-calibrate check` on the copy.
# A pose is the reference turned by roll_deg about its x axis, then by pitch_deg about the new y
# axis. Its tilt is acos(cos roll · cos pitch). The planner chooses the order and each yaw, unless
# you add `keep_order: true` to the file, or `yaw_deg` or `joints` to a pose.
format: 1
name: confined
reference: down  # where the sensor's z axis points at roll 0, pitch 0: down or up
poses:
  - {roll_deg: 0, pitch_deg: 0}  # the reference, measured first and last
  # A ring on the tilt limit.
  - {roll_deg: 29, pitch_deg: 8}
  - {roll_deg: 18, pitch_deg: 24}
  - {roll_deg: 1, pitch_deg: 29}
  - {roll_deg: -15, pitch_deg: 26}
  - {roll_deg: -28, pitch_deg: 11}
  - {roll_deg: -29, pitch_deg: -8}
  - {roll_deg: -18, pitch_deg: -24}
  - {roll_deg: -1, pitch_deg: -29}
  - {roll_deg: 15, pitch_deg: -26}
  - {roll_deg: 28, pitch_deg: -11}
validation:  # between the others; the fit is judged by them
  - {roll_deg: 13, pitch_deg: 10}
  - {roll_deg: -13, pitch_deg: -10}
