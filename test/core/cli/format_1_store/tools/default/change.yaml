format: 1
run: 3
message: 'The mass is 1.963 kg, and was 1.184 kg: a change of +0.778 kg, where 0.050 kg is allowed.'
bias_valid: true
