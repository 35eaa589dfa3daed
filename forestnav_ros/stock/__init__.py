"""The driven rover's stock drivers: other packages' programs, set up from the robot profile."""
