name: test

on:
  push:
    branches: [main]
  pull_request:

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        distro: [jazzy, kilted]
    runs-on: ubuntu-24.04
    container: ros:${{ matrix.distro }}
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
          apt-get install -y python3-venv clang-format-14 clang-tidy-14
          rosdep update --rosdistro ${{ matrix.distro }}
          rosdep install --from-paths ros2_ws/src --ignore-src --rosdistro ${{ matrix.distro }} -y
      - name: Test
        run: |
          source /opt/ros/${{ matrix.distro }}/setup.bash
          make test lint
