"""What outlives a run: its folder, the store, the gates, the latch and the schedule."""
