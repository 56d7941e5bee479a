format: 1
run: 4
mode: check
time: '2026-12-25T06:17:50+00:00'
supervised: true
outcome: stopped
findings:
- code: contact
  message: The wrench changed by 12.6 N and 0.07 N·m, which is more than the tool can explain.
  advice: Clear the tool's path and slacken its cables. If nothing touched it, check max_tool_mass_kg
    and whether the tool has changed.
  blocking: true
calibration: null
