name: test

on:
  push:
    branches: [main]
  pull_request:

jobs:
  jazzy:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
    steps:
      - uses: actions/checkout@v4
      - name: Install the dependencies
        run: |
          apt-get update
          apt-get install -y python3-venv
          rosdep update --rosdistro jazzy
          rosdep install --from-paths ros2_ws/src --ignore-src --rosdistro jazzy -y
      - name: Test
        run: |
          source /opt/ros/jazzy/setup.bash
          make test lint
