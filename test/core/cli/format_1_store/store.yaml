format: 1
rehearsal: true
