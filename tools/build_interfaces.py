"""Generates the ROS types that the ROS wheels lack, into the virtual environment that runs this script.

A type is one file, ``interfaces/PACKAGE/{msg,srv,action}/Name.{msg,srv,action}``, with the fields of the real one.
The manifests exist only in a temporary folder, so colcon and rosdep never mistake these for the real packages.
"""

import os
import re
import subprocess
import sys
import tempfile
from graphlib import TopologicalSorter
from pathlib import Path

INTERFACES = Path(__file__).resolve().parent / "interfaces"
PREFIX = Path(sys.prefix)

MANIFEST = """<package format="3">
  <name>{name}</name>
  <version>0.0.0</version>
  <description>The part of {name} that forestnav uses.</description>
  <maintainer email="forestnav@example.org">forestnav maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
"""

CMAKE_LISTS = """cmake_minimum_required(VERSION 3.20)
project({name})
set(dependencies {dependencies})
foreach(package ament_cmake rosidl_default_generators ${{dependencies}})
  find_package(${{package}} REQUIRED)
endforeach()
rosidl_generate_interfaces({name} {files} DEPENDENCIES ${{dependencies}})
ament_package()
"""


def declarations(package: str) -> list[Path]:
    return sorted((INTERFACES / package).glob("*/*.*"))


def dependencies(package: str) -> set[str]:
    """Return the other packages whose types this one's fields use."""
    text = "\n".join(path.read_text() for path in declarations(package))
    return set(re.findall(r"^(\w+)/", text, re.MULTILINE)) - {package}


def forget_wheel_builder_paths() -> None:
    """Drop the include folders of the machine that built the wheels: CMake rejects folders that do not exist."""
    for export in PREFIX.glob("share/*/cmake/export_*__rosidl_generator_pyExport.cmake"):
        export.write_text(re.sub(r'(INTERFACE_INCLUDE_DIRECTORIES) "/opt/python/[^"]*"', r'\1 ""', export.read_text()))


def run(*command: str | Path) -> None:
    """Run one build step, showing its output only if it fails."""
    environment = os.environ | {
        "PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "AMENT_PREFIX_PATH": str(PREFIX),
        "CMAKE_PREFIX_PATH": str(PREFIX),
    }
    result = subprocess.run(command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode:
        sys.exit(f"{result.stdout}\nCould not generate the ROS types. This needs a C++ compiler and Python's headers.")


def generate(package: str, source: Path) -> None:
    root = INTERFACES / package
    files = " ".join(f'"{root}:{path.relative_to(root)}"' for path in declarations(package))
    (source / "package.xml").write_text(MANIFEST.format(name=package))
    (source / "CMakeLists.txt").write_text(
        CMAKE_LISTS.format(name=package, files=files, dependencies=" ".join(sorted(dependencies(package))))
    )
    options = [f"-DCMAKE_INSTALL_PREFIX={PREFIX}", f"-DPython3_EXECUTABLE={sys.executable}", "-DBUILD_TESTING=OFF"]
    run("cmake", "-G", "Ninja", "-S", source, "-B", source / "build", *options)
    run("cmake", "--build", source / "build", "--target", "install")


def main() -> None:
    if sys.prefix == sys.base_prefix:
        sys.exit("Run this with the Python of the virtual environment that holds the ROS wheels.")
    forget_wheel_builder_paths()
    graph = {folder.name: dependencies(folder.name) for folder in sorted(INTERFACES.iterdir()) if folder.is_dir()}
    for package in TopologicalSorter(graph).static_order():
        if package in graph:
            print(f"Generating {package}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as source:
                generate(package, Path(source))


if __name__ == "__main__":
    main()
