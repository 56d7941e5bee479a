# yaml-language-server: $schema=pose_set.schema.json
#
# The least that can also show a mistake in the set-up. Tilts up to 60°.
#
# Copy this file, edit it, and run `auto-calibrate check` on the copy.
# A pose is the reference turned by roll_deg about its x axis, then by pitch_deg about the new y
# axis. Its tilt is acos(cos roll · cos pitch). The planner chooses the order and each yaw, unless
# you add `keep_order: true` to the file, or `yaw_deg` or `joints` to a pose.
format: 1
name: quick
reference: down  # where the sensor's z axis points at roll 0, pitch 0: down or up
poses:
  - {roll_deg: 0, pitch_deg: 0}  # the reference, measured first and last
  - {roll_deg: 52, pitch_deg: 35}  # four on the tilt limit, each with both roll and pitch
  - {roll_deg: -30, pitch_deg: 54}
  - {roll_deg: -52, pitch_deg: -35}
  - {roll_deg: 30, pitch_deg: -54}
validation:  # between the others; the fit is judged by it
  - {roll_deg: 33, pitch_deg: -8}
