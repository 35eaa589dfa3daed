# Every node's parameters, at their defaults. Copy it, change it, and pass it as params:=FILE or --params FILE.
# What you leave out keeps its default. It is also an ordinary ROS parameter file.

/**/camera:
  ros__parameters:
    # A V4L2 device, video, picture folder or bag; empty for the first USB camera.
    source: ""
    # Asked of a device. (32 to 4096 px)
    width: 640
    # Asked of a device. (32 to 4096 px)
    height: 480
    # Asked of a device, and the rate at which a picture folder is played. (3 to 120 Hz)
    fps: 30.0
    # Play a recording again and again; otherwise the node ends with it.
    loop: false
    # Also play a bag's wheels, odometry, IMU, GPS and static transforms.
    other_sensors: false
    # Publish only JPEG, as over Wi-Fi, and no raw pictures.
    compressed: false

/**/encoders:
  ros__parameters:
    # The board's serial port; empty for the first ItsyBitsy that is plugged in.
    port: ""
    # Of a wheel: four for each line on the encoder's disc. (4 to 1e+06 ticks)
    ticks_per_turn: 2400
    # The left count falls as the rover rolls forward.
    left_reversed: true
    # The right count falls as the rover rolls forward.
    right_reversed: false
    # Standard deviation of a wheel's error after it has rolled 1 m. (0.001 to 1 m)
    slip: 0.03
    # Also publish the transform from odom to the base frame.
    publish_tf: false

/**/recorder:
  ros__parameters:
    # Each recording is a new bag in this folder.
    folder: "recordings"
    # Noted beside the recording, and used in its name.
    site: ""
    # Noted beside the recording.
    weather: ""
    # Noted beside the recording; empty to take it from the clock.
    time_of_day: ""
    # Noted beside the recording. Replay compares groups of trials.
    group: ""
    # Also record the goal and the pilot's decisions.
    trial: false
    # Also record compressedDepth, which costs the camera's driver a PNG for each image.
    depth: false
    # A route file, whose points are noted beside the recording.
    route: ""
    # Noted beside the recording.
    round_trip: false
    # With less room a recording stops; a trial only loses its frames. (20 to 1e+07 MB)
    keep_free_mb: 500

/**/steering_classifier:
  ros__parameters:
    # A .tflite file that answers GS, TL, TR, GB; empty for the shipped one.
    model: ""

/**/road_centre:
  ros__parameters:
    # A .tflite file that gives road and free ground; empty for the shipped one.
    model: ""
    # A YOLOv8-seg .tflite export to take the road mask from instead.
    yolo_model: ""

/**/terrain_feel:
  ros__parameters:
    # From `forestnav terrain fit`. With none, the ground gets a cost but no name.
    model: ""
    # Of each motor, if together they pulled the rover's weight; 0 to learn it while driving. (0 to 1000 A)
    weight_current: 0.0

/**/terrain_sight:
  ros__parameters:
    # Learn what ground looks like from how it feels, and give the pilot its cost.
    enabled: true
    # A small network, an SVM on a*b* histograms, an SVM on colour and Gabor textures, or random ferns. (network, histogram, gabor, ferns)
    classifier: "network"
    # How far the rover moves between the frames that are looked at. (0.05 to 5 m)
    look_every: 0.15
    # Use depth images, if there are any. They must be aligned with the colour frames.
    depth: true
    # The model that terrain_feel runs. Every mode copies it from terrain_feel.model.
    feel_model: ""
    # Keeps what was learned over a restart; empty for none. {node} is the node's name.
    state_file: "~/.local/state/forestnav/{node}.json"

/**/contour:
  ros__parameters:
    # Keep off slopes, drops and water, if there is a depth camera or a stereo pair.
    enabled: true
    # What `forestnav contour evolve` wrote, or its agent.json; empty for the shipped agent.
    agent: ""
    # The side of each of the agent's 5×5 cells: a little over the rover's length. (0.2 to 5 m)
    cell: 0.5
    # The depth camera's. Nearer holes are not taken for water or a drop. (0.01 to 5 m)
    min_range: 0.4

/**/nav2_inputs:
  ros__parameters:
    # Of free ground that is not road. Rough ground costs up to 95. (0 to 60 %)
    off_road_cost: 25
    # Of ground that has not been seen, for a planner that must cross it; 0 leaves it unknown. (0 to 95 %)
    unseen_cost: 0
    # The least side of the cost grid, so that unseen_cost can fill a costmap. (0 to 50 m)
    size: 0.0
    # An older frame or depth image gives no scan, and a speed limit of 1%. (0.1 to 10 s)
    timeout: 1.0
    # Give no scan until depth is heard. Once it has been, it is needed anyway.
    needs_depth: false

/**/gps_gate:
  ros__parameters:
    # The IMU's yaw counts from east. Otherwise the heading is found by driving.
    compass: true
    # How far east of true north the compass's north lies. (-180 to 180 °)
    declination_deg: 0.0
    # A fix whose stated standard deviation is larger is dropped. (0.01 to 1000 m)
    worst_sigma: 10.0

/**/waypoint_manager:
  ros__parameters:
    # The IMU's yaw counts from east. Otherwise the heading is found by driving.
    compass: true
    # How far east of true north the compass's north lies. (-180 to 180 °)
    declination_deg: 0.0
    # A GPX, KML, GeoJSON, QGroundControl, Nav2 YAML or CSV file.
    route: ""
    # After the last point, go back along the route to where the rover started.
    round_trip: false
    # Which of a file's separate tracks to follow, from 1; 0 for all. (0 to 1e+06 index)
    track: 0
    # Drive straight across the gaps between separate tracks.
    join_tracks: false
    # How far the rover may stray to either side of the route. (1 to 500 m)
    corridor: 10.0
    # A waypoint is reached once the rover believes itself this near. (0.4 to 50 m)
    arrival: 1.0
    # How far ahead the goal lies on a densely recorded track. (1 to 50 m)
    look_ahead: 4.0
    # A point further than this from the one before, or from the rover, is a mistake. (10 to 50000 m)
    longest_leg: 2000.0
    # Keeps progress over a restart; empty for none. {node} is the node's name.
    state_file: "~/.local/state/forestnav/{node}.json"
    # Saved progress that is older than this waits to be confirmed. (0 to 1e+07 s)
    resume_within: 3600.0
    # Send the route to Nav2's navigate_to_pose, and take goals from RViz.
    nav2: false
    # The furthest that a goal for Nav2 lies: under half its global costmap. (1 to 500 m)
    nav2_leg: 6.0
    # How often a goal that Nav2 has failed is sent again. (0 to 100 tries)
    nav2_retries: 2

/**/row_planner:
  ros__parameters:
    # A .tflite file from `forestnav train rows`; empty for the shipped one.
    model: ""
    # The least room to keep between the rover's side and a row. (0 to 5 m)
    margin: 0.1
    # How far past a row's end the rover turns, where there is room. (0 to 30 m)
    headland: 1.5
    # The ground just beyond the map's edges is free to turn on.
    open_edges: false
    # For trees on a grid: the rows' direction, anticlockwise from the map's x; -1 to find it. (-1 to 180 °)
    row_angle_deg: -1.0

/**/pilot:
  ros__parameters:
    # Publish TwistStamped, as diff_drive_controller wants, and not Twist.
    velocity_stamped: false
    # Nothing is driven: velocity goes to preview/cmd_vel, and the pilot arms itself whenever it may.
    preview: false
    # Hold unless goals keep coming. The modes that follow a route set it.
    needs_goal: false
    # Hold until depth is heard. Once it has been, its silence is a hold anyway.
    needs_depth: false
    # Take the velocity from nav2/cmd_vel, under the same stop rules, and do not steer.
    nav2: false
    # Publish ground/grid in the base frame, as when a filter owns odom.
    grid_in_base: false
    # A frame, odometry, IMU or joystick reading older than this is a hold. (0.1 to 0.4 s)
    timeout: 0.3
    # A hold that lasts this long is a fault. (0.5 to 120 s)
    hold_limit: 10.0
    # Driving this long with next to no motion in the odometry is a fault. (1 to 60 s)
    stuck_after: 4.0
    # Hold when the position may be off by more than this (two sigma). (0.5 to 100 m)
    corridor: 5.0
    # Time constant over which answers and steering are averaged. (0 to 3 s)
    smoothing: 0.3
    # After starting a turn, the least time before turning the other way. (0 to 10 s)
    commitment: 1.0
    # The rover stands still while the goal is this near. (0 to 50 m)
    arrival: 0.3
    # How far along the road's centre line the rover aims. (0.3 to 20 m)
    look_ahead: 1.0
    # Room kept beside the footprint. (0 to 1 m)
    margin: 0.08
    # The least free way ahead at which the rover still drives on. (0.1 to 5 m)
    clearance: 0.4
    # Pushed platform: how long each action is shown. (0.5 to 30 s)
    cycle: 4.0
    # Pushed platform: how often to turn toward the goal. (2 to 1000 cycles)
    waypoint_every: 10
    # While it is held, the joystick drives. (0 to 63 index)
    deadman_button: 4
    # Arms the rover. (0 to 63 index)
    arm_button: 7
    # Disarms the rover. (0 to 63 index)
    disarm_button: 1
    # Joystick axis for speed; positive is forward. (0 to 63 index)
    speed_axis: 1
    # Joystick axis for turning; positive is left. (0 to 63 index)
    turn_axis: 0

/**/indicator:
  ros__parameters:
    # Whose state the rings show. (pilot, recorder)
    shows: "pilot"
    # Light real rings over SPI. They are drawn to a topic either way.
    device: true
    # In the outer ring. (8 to 120 pixels)
    outer: 24
    # In the inner ring. (4 to 120 pixels)
    inner: 16
    # The data line enters at the outer ring.
    outer_first: true
    # Its pixels are numbered clockwise, seen from above.
    outer_clockwise: true
    # Its pixels are numbered clockwise, seen from above.
    inner_clockwise: false
    # The outer ring's pixel that points straight ahead. (0 to 119 index)
    outer_ahead: 0
    # The inner ring's pixel that points straight ahead. (0 to 119 index)
    inner_ahead: 0
    # Of the bytes in a pixel. (GRB, GRBW, RGB, RGBW)
    order: "GRB"
    # 40 white pixels at full brightness draw 2.4 A. (0.02 to 1 share)
    brightness: 0.3

/**/back:
  ros__parameters:
    # From `forestnav whegs evolve`; empty for the shipped one.
    model: ""
    # Its name in joint_states. Empty if it reports nothing and starts straight.
    joint: "back_joint"
    # For a joint whose positive angle lowers the front.
    reversed: false
    # How far the front may rise, if less than on the model's chassis. (0 to 90 °)
    up_deg: 90.0
    # How far it may drop, likewise. (0 to 90 °)
    down_deg: 90.0
    # How fast the command may change, likewise. (1 to 720 °/s)
    rate_deg: 720.0
    # The back keeps still once the IMU has been silent for this long. (0.05 to 1 s)
    imu_timeout: 0.25
    # The back moves only while the pilot lets the rover drive.
    needs_pilot: true

/**/simulator:
  ros__parameters:
    # As for `forestnav trial`.
    scenario: "site-a"
    # Of the world. (0 to 1e+09 index)
    seed: 0
    # Of the camera's 4:3 picture. (64 to 1280 px)
    width: 256
    # How fast the simulated clock runs, if the computer keeps up. (0.05 to 20 × real time)
    speed: 1.0
    # Publish the transform from odom to the base frame.
    publish_tf: true
    # Arm the pilot, once, when it is ready.
    arm: true
