# Nav2 (Jazzy) on one camera. nav2.launch.py starts it from this file, or from a copy given as nav2_params:=FILE.
# It fills in the values marked "profile" from the robot profile, and puts the namespace before each absolute topic.
# Everything is in the odometry's frame: there is no map, and a drifting GPS would smear what the camera has seen.

bt_navigator:
  ros__parameters:
    global_frame: odom  # profile
    robot_base_frame: base_link  # profile
    odom_topic: odom
    bt_loop_duration: 100
    default_server_timeout: 1000  # The default of 20 ms is too short for a busy Pi.
    wait_for_service_timeout: 5000
    transform_tolerance: 0.5
    navigators: [navigate_to_pose]
    navigate_to_pose:
      plugin: nav2_bt_navigator::NavigateToPoseNavigator
    error_code_names: [compute_path_error_code, follow_path_error_code]

planner_server:
  ros__parameters:
    expected_planner_frequency: 1.0
    costmap_update_timeout: 2.0
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_navfn_planner::NavfnPlanner
      tolerance: 1.0  # A goal may well lie in a bush.
      allow_unknown: true

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: odom  # profile
      robot_base_frame: base_link  # profile
      robot_radius: 0.2  # profile
      rolling_window: true
      width: 16  # Over twice waypoint_manager.nav2_leg.
      height: 16
      resolution: 0.05
      update_frequency: 2.0
      publish_frequency: 0.5
      initial_transform_timeout: 4000000000.0  # Or a late base, or a clock that is set, ends the bring-up for good.
      transform_tolerance: 0.5
      track_unknown_space: false
      trinary_costmap: false  # Or the static layer would turn every cost below 100 into free ground.
      plugins: [ground_layer, obstacle_layer, inflation_layer]
      ground_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_topic: /ground/cost
        footprint_clearing_enabled: true
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: camera
        camera:
          topic: /ground/scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          min_obstacle_height: -1.0
          max_obstacle_height: 2.0
          expected_update_rate: 1.0  # With no scan for so many seconds, nothing is planned.
          raytrace_min_range: 0.53  # profile: where the view begins.
          raytrace_max_range: 1.55  # profile
          obstacle_max_range: 1.45  # profile: under the scan's range_max, or free ground would be marked.
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.8  # profile
        cost_scaling_factor: 3.0

controller_server:
  ros__parameters:
    controller_frequency: 10.0
    costmap_update_timeout: 1.0
    failure_tolerance: 3.0  # Long enough for the planner to find a way round what has just come into view.
    speed_limit_topic: ground/speed_limit
    odom_topic: odom
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.3
      movement_time_allowance: 15.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.3
      yaw_goal_tolerance: 0.3
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.5  # profile
      rotate_to_heading_angular_vel: 0.6  # profile
      max_angular_accel: 3.0  # profile
      lookahead_dist: 0.5
      use_rotate_to_heading: true
      rotate_to_heading_min_angle: 0.35  # profile: it turns on the spot before it would drive out of the view.
      allow_reversing: false
      transform_tolerance: 0.5
      use_collision_detection: true
      max_allowed_time_to_collision_up_to_carrot: 0.5
      use_regulated_linear_velocity_scaling: true
      regulated_linear_scaling_min_radius: 1.5
      regulated_linear_scaling_min_speed: 0.1
      use_cost_regulated_linear_velocity_scaling: false

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom  # profile
      robot_base_frame: base_link  # profile
      footprint: "[[0.175, 0.15], [0.175, -0.15], [-0.175, -0.15], [-0.175, 0.15]]"  # profile
      rolling_window: true
      width: 4
      height: 4
      resolution: 0.05
      update_frequency: 5.0
      publish_frequency: 2.0
      initial_transform_timeout: 4000000000.0
      transform_tolerance: 0.5
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: camera
        camera:
          topic: /ground/scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          min_obstacle_height: -1.0
          max_obstacle_height: 2.0
          expected_update_rate: 1.0
          raytrace_min_range: 0.53  # profile
          raytrace_max_range: 1.55  # profile
          obstacle_max_range: 1.45  # profile
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.8  # profile
        cost_scaling_factor: 3.0

behavior_server:
  ros__parameters:
    local_frame: odom  # profile
    global_frame: odom  # profile
    robot_base_frame: base_link  # profile
    transform_tolerance: 0.5
    cycle_frequency: 10.0
    simulate_ahead_time: 0.5
    max_rotational_vel: 0.6  # profile
    min_rotational_vel: 0.2
    rotational_acc_lim: 3.0  # profile
    behavior_plugins: [spin, backup, wait]
    spin:
      plugin: nav2_behaviors::Spin
    backup:
      plugin: nav2_behaviors::BackUp
    wait:
      plugin: nav2_behaviors::Wait

collision_monitor:
  ros__parameters:
    base_frame_id: base_link  # profile
    odom_frame_id: odom  # profile
    cmd_vel_in_topic: nav2/cmd_vel_raw
    cmd_vel_out_topic: nav2/cmd_vel
    transform_tolerance: 0.5
    source_timeout: 1.0
    base_shift_correction: false
    polygons: [approach]
    approach:
      type: polygon
      action_type: approach
      footprint_topic: /local_costmap/published_footprint
      time_before_collision: 1.5
      simulation_time_step: 0.1
      min_points: 2
    observation_sources: [camera]
    camera:
      type: scan
      topic: /ground/scan

lifecycle_manager:
  ros__parameters:
    autostart: true
    bond_timeout: 10.0
    node_names: [controller_server, planner_server, behavior_server, collision_monitor, bt_navigator]
