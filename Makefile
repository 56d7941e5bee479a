# With ROS 2 sourced, the tools see its packages and the checkout is built with colcon.
# Without it, everything comes from PyPI into an isolated virtual environment.

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
PYTHON ?= python3

ifdef ROS_DISTRO
VENV := .venv-ros
WORKSPACE := source ros2_ws/install/local_setup.bash &&
else
VENV := .venv
endif
RUN := $(WORKSPACE) export PATH="$(CURDIR)/$(VENV)/bin:$$PATH" &&
BENCHMARKS ?= $(filter-out test/benchmarks/_%,$(wildcard test/benchmarks/*.py))
CONTROL := ros2_ws/src/ft_payload_control
# Version 14 where it is installed, since each version formats a little differently.
clang = $(or $(shell command -v clang-$(1)-14),clang-$(1))

.PHONY: demo test lint lint-cpp bench docs install install-tests clean

demo: install
	@$(RUN) auto-calibrate sim --out out/demo

test: install-tests
	$(RUN) python -m pytest $(PYTEST_ARGS)

lint: install-tests lint-cpp
	$(RUN) ruff check . && ruff format --check . && mypy && lint-imports

# clang-tidy reads the maths, which needs no ROS, as one unit so that it visits Eigen once.
lint-cpp:
	$(call clang,format) --dry-run --Werror $$(find ros2_ws/src test examples -name '*.[ch]pp')
	$(call clang,tidy) --quiet $(CONTROL)/src/impedance/control_law.cpp -- -std=c++17 \
	  -Wall -Wextra -Wshadow -DNDEBUG -DEIGEN_DONT_VECTORIZE -isystem /usr/include/eigen3 \
	  -I$(CONTROL)/include -Iros2_ws/src/ft_payload_estimator/include \
	  -include $(CONTROL)/src/impedance/settings.cpp \
	  -include $(CONTROL)/include/ft_payload_control/compensator/compensator.hpp

bench: install-tests
	@$(RUN) export PYTHONPATH="test:$$PYTHONPATH" && failed=0 && \
	for script in $(BENCHMARKS); do echo "== $$script"; python $$script || failed=1; done && \
	exit $$failed

docs: install
	$(RUN) python3 docs/make_parameters.py > docs/parameters.md

clean:
	rm -rf .venv .venv-ros build dist ros2_ws/build ros2_ws/install ros2_ws/log

install-tests: install $(VENV)/tests.stamp

ifdef ROS_DISTRO
install:
	@cd ros2_ws && colcon build --event-handlers status- console_start_end- summary-

# ROS's own NumPy and pytest stay: its binaries and launch_testing's hooks need those versions.
$(VENV)/tests.stamp: test/requirements.txt
	$(PYTHON) -m venv --system-site-packages $(VENV)
	$(PYTHON) -c "import numpy, pytest; print(f'numpy=={numpy.__version__}\npytest=={pytest.__version__}')" > $(VENV)/constraints.txt
	$(VENV)/bin/python -m pip install --quiet -c $(VENV)/constraints.txt -r $<
	touch $@
else
install: $(VENV)/package.stamp

$(VENV)/package.stamp: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable .
	touch $@

$(VENV)/tests.stamp: test/requirements.txt test/requirements-without-ros.txt $(VENV)/package.stamp
	$(VENV)/bin/python -m pip install --quiet -r test/requirements.txt -r test/requirements-without-ros.txt
	touch $@
endif
