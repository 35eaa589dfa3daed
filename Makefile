# Each target sets up what it needs. A stamp file in the environment records each finished step.
PYTHON ?= python3

# A sourced ROS gets an environment of its own, since the ROS wheels would hide its libraries.
ifdef ROS_DISTRO
VENV := .venv-$(ROS_DISTRO)
$(VENV)/pyvenv.cfg: VENV_OPTIONS := --system-site-packages
else
VENV := .venv
endif
TRAIN := .venv-train
RUN := $(VENV)/bin/python -m

.PHONY: help demo test lint test-train test-nav2 bench faults soak trials ros
.NOTPARALLEL:

help:
	@echo "make demo        drive a simulated forest, and write a report and a video"
	@echo "make test        run the checks of make lint, then every test but training's"
	@echo "make lint        check style, types and imports"
	@echo "make ros         set up $(VENV) with ROS"
	@echo "make test-train  test the training code in $(TRAIN) (7 GB)"
	@echo "make test-nav2   test against real Nav2 and robot_localization, where Jazzy is sourced (45 minutes)"
	@echo "make bench       measure speed: against the papers' networks, live, and of each command (30 minutes)"
	@echo "make faults      bring 200 faults upon the nodes while they drive the simulator (25 minutes)"
	@echo "make soak        drive the simulator through the nodes for an hour"
	@echo "make trials      measure the closed-loop figures (over an hour)"

# Status 69 means that there is no OpenGL.
demo: $(VENV)/.sim
	rm -rf runs/demo
	$(VENV)/bin/forestnav trial site-b --seeds 4 --video --out runs/demo || { [ $$? = 69 ] \
		&& echo "Replaying the sample bag instead." && $(VENV)/bin/forestnav replay bags/sample --out runs/demo; }

test: ros lint
	ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST $(RUN) pytest -n 2 --dist loadfile test --ignore=test/training --ignore=test/nav2

lint: $(VENV)/.dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(VENV)/bin/lint-imports --no-logo

test-train: $(TRAIN)/.train
	$(TRAIN)/bin/python -m pytest test/training

ifeq ($(ROS_DISTRO),jazzy)
test-nav2: ros $(VENV)/.dev
	ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST $(RUN) pytest test/nav2 test/test_type_hashes.py
else
test-nav2:
	@echo "make test-nav2 needs Jazzy with Nav2 and robot_localization: source /opt/ros/jazzy/setup.bash"; exit 1
endif

# Each runs, whether or not an earlier one has missed a target.
bench: $(TRAIN)/.train $(VENV)/.dev ros
	@status=0; \
	for name in speed fine_tune rows; do $(TRAIN)/bin/python benchmarks/$$name.py || status=1; done; \
	$(VENV)/bin/python benchmarks/live.py $(TRAIN)/bin/python || status=1; \
	$(VENV)/bin/python benchmarks/commands.py || status=1; \
	exit $$status

faults soak: $(VENV)/.dev ros
	$(VENV)/bin/python benchmarks/$@.py

trials: $(VENV)/.sim
	$(VENV)/bin/python benchmarks/trials.py runs/trials $(PAPER_NETWORK)

ifdef ROS_DISTRO
ros: $(VENV)/.runtime
	@$(VENV)/bin/python -c "$(foreach package,rclpy $(notdir $(wildcard tools/interfaces/*)),import $(package);)" \
		|| { echo "The sourced ROS lacks a package. Run: rosdep install --from-paths . --ignore-src"; exit 1; }
else
ros: $(VENV)/.interfaces
endif

$(VENV)/pyvenv.cfg $(TRAIN)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV_OPTIONS) $(@D)

$(VENV)/.runtime: setup.py | $(VENV)/pyvenv.cfg
	$(RUN) pip install --quiet --editable .
	@touch $@

$(VENV)/.dev $(VENV)/.ros $(VENV)/.sim: $(VENV)/.%: setup.py | $(VENV)/pyvenv.cfg
	$(RUN) pip install --quiet --editable ".[$*]"
	@touch $@ $(VENV)/.runtime

$(VENV)/.interfaces: tools/build_interfaces.py $(wildcard tools/interfaces/*/*/*) $(VENV)/.ros
	$(VENV)/bin/python tools/build_interfaces.py
	@touch $@

# Ultralytics brings a second OpenCV, which needs libGL, into the same folder. Reinstalling makes the headless one win.
$(TRAIN)/.train: setup.py | $(TRAIN)/pyvenv.cfg
	$(TRAIN)/bin/python -m pip install --editable ".[train,test]"
	$(TRAIN)/bin/python -m pip install --quiet --force-reinstall --no-deps \
		"$$($(TRAIN)/bin/python -m pip list --format=freeze | grep '^opencv-python-headless==')"
	@touch $@
