# The robot profile. Copy it, change it, and pass it as robot:=FILE or --robot FILE.
# What you leave out keeps the value shown here. Lengths are in metres.
platform: driven            # or pushed: one action on the rings every few seconds, and no velocity

footprint:
  length: 0.35              # centred on the base frame
  width: 0.30
  base_height: 0.0          # of the base frame above the ground, if there is no base_footprint

wheels:
  diameter: 0.10
  track: 0.26

limits:
  speed: 0.5                # m/s
  reverse_speed: 0.15       # m/s
  turn_rate: 1.0            # rad/s
  acceleration: 0.5         # m/s^2
  deceleration: 1.5         # m/s^2
  turn_acceleration: 3.0    # rad/s^2
  tilt_deg: 25.0

camera:                     # CameraInfo and static transforms win over these
  forward: 0.12
  left: 0.0
  height: 0.18
  roll_deg: 0.0
  pitch_deg: 5.0            # positive points down
  yaw_deg: 0.0
  fov_deg: 45.0             # horizontal; a Logitech C270 at 4:3

imu:                        # a static transform wins over these
  roll_deg: 0.0
  pitch_deg: 0.0
  yaw_deg: 0.0

frames:
  base: base_link
  odom: odom
  camera: camera_optical_frame
