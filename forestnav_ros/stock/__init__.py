"""The programs of other packages, set up from the robot profile: drivers, Nav2 and robot_localization."""
