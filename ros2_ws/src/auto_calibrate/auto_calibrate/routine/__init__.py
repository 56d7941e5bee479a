"""One run: move, settle, collect, guard and judge. It stores nothing."""
