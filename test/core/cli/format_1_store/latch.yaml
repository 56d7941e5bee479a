format: 1
cause: contact
message: The wrench changed by 12.6 N and 0.07 N·m, which is more than the tool can explain.
time: '2026-12-25T06:17:51+00:00'
