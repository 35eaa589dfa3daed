# robot_localization on wheels, an IMU, and GPS. localization:=true starts it from this file, or from a
# copy given as localization_params:=FILE, and fills in the values marked "profile".
# Each list of 15 is x, y, z; roll, pitch, yaw; their rates; and the accelerations along x, y and z.

# Owns odom -> base_link. It hears neither GPS nor the compass, so it never jumps.
ekf_local:
  ros__parameters:
    frequency: 20.0
    two_d_mode: true
    reset_on_time_jump: true
    map_frame: map
    odom_frame: odom  # profile
    base_link_frame: base_link  # profile
    world_frame: odom  # profile
    odom0: odom
    odom0_config: [false, false, false, false, false, false, true, true, false, false, false, false, false, false, false]
    odom0_queue_size: 10
    imu0: imu/data  # A skid-steered rover's wheels say little about its turns.
    imu0_config: [false, false, false, false, false, false, false, false, false, false, false, true, false, false, false]
    imu0_queue_size: 20

# Owns map -> odom.
ekf_global:
  ros__parameters:
    frequency: 10.0
    two_d_mode: true
    reset_on_time_jump: true
    map_frame: map
    odom_frame: odom  # profile
    base_link_frame: base_link  # profile
    world_frame: map
    odom0: odom
    odom0_config: [false, false, false, false, false, false, true, true, false, false, false, false, false, false, false]
    odom0_queue_size: 10
    imu0: imu/data
    imu0_config: [false, false, false, false, false, false, false, false, false, false, false, true, false, false, false]
    imu0_queue_size: 20
    imu1: gps/heading  # From gps_gate. A bare compass can be far off, and the filter would never find that out.
    imu1_config: [false, false, false, false, false, true, false, false, false, false, false, false, false, false, false]
    odom1: odometry/gps  # gps_gate has dropped the bad fixes. A threshold here could shut GPS out for good.
    odom1_config: [true, true, false, false, false, false, false, false, false, false, false, false, false, false, false]
    # GPS errors last a minute, so the wheels are trusted over about a quarter of that.
    process_noise_covariance: [0.004, 0.004, 0.06, 0.03, 0.03, 0.01, 0.025, 0.025, 0.04, 0.01, 0.01, 0.02, 0.01, 0.01, 0.015]
    initial_estimate_covariance: [4.0, 4.0, 1.0e-9, 1.0e-9, 1.0e-9, 10.0, 1.0, 1.0, 1.0e-9, 1.0e-9, 1.0e-9, 1.0, 1.0e-9, 1.0e-9, 1.0e-9]

navsat_transform:
  ros__parameters:
    frequency: 20.0
    magnetic_declination_radians: 0.0
    use_odometry_yaw: true  # The filter's yaw is true, so map points east whenever the first fix comes.
    use_local_cartesian: true  # UTM has a seam at the equator. Releases before 3.8 get this wrong.
    zero_altitude: true
    publish_filtered_gps: true
    broadcast_cartesian_transform: false
