format: 1
site: simulated
weather: ''
time_of_day: ''
group: ''
started: ''
trial: true
robot:
  platform: driven
  footprint:
    length: 0.35
    width: 0.3
    base_height: 0.0
  wheels:
    diameter: 0.1
    track: 0.26
  limits:
    speed: 0.5
    reverse_speed: 0.15
    turn_rate: 1.0
    acceleration: 0.5
    deceleration: 1.5
    turn_acceleration: 3.0
    tilt_deg: 25.0
  camera:
    roll_deg: 0.0
    pitch_deg: 5.0
    yaw_deg: 0.0
    forward: 0.12
    left: 0.0
    height: 0.18
    fov_deg: 45.0
  imu:
    roll_deg: 0.0
    pitch_deg: 0.0
    yaw_deg: 0.0
  frames:
    base: base_link
    odom: odom
    camera: camera_optical_frame
route:
  tracks:
  - - lat: 50.936648000000005
      lon: -1.4012199999999997
      name: start
    - lat: 50.936741143855635
      lon: -1.4009006736598748
      name: goal
round_trip: false
