"""Every check, in order. Each stage imports only what the one before has found to be there."""

from collections.abc import Iterator
from pathlib import Path

from forestnav_ros.doctor import install
from forestnav_ros.doctor.findings import Finding, Level


def examine(robot_file: Path | None, params_file: Path | None, namespace: str, seconds: float) -> Iterator[Finding]:
    libraries = install.check_libraries()
    yield libraries
    if libraries.level is Level.FAULT:
        return

    from forestnav_ros.doctor import configuration, devices, live
    from forestnav_ros.doctor.survey import Survey
    from forestnav_ros.modes import absolute_namespace

    survey, ros = Survey(absolute_namespace(namespace)), install.check_ros()
    yield ros
    has_ros = ros.level in (Level.OK, Level.WARNING)
    if has_ros:
        yield from install.check_ros_packages()
    yield install.check_extras()

    robot, finding = configuration.check_robot(robot_file)
    yield finding
    parameters, finding = configuration.check_parameters(params_file)
    yield finding
    yield from configuration.check_models(robot, parameters)

    if has_ros:
        from forestnav_ros.nodes.listener import fill

        fill(survey, seconds)
    yield from devices.check_devices(parameters, survey)
    if has_ros:
        only_nav2 = survey.runs("nav2_inputs") and not survey.runs("pilot")
        timeout = parameters.nav2_inputs.timeout if only_nav2 else parameters.pilot.timeout
        yield from live.check_live(survey, timeout, robot.frames)
