# The profile that motors:=true takes when no robot:= is given. What it leaves out is as in robot.yaml.
limits:
  speed: 0.25               # m/s; what XM430-W210 motors have left on 10 cm wheels, in the sharpest turn
