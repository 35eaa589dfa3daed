rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 13950000128
  files:
  - duration:
      nanoseconds: 13950000128
    message_count: 1414
    path: sample_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1800000000049999872
  message_count: 1414
  relative_file_paths:
  - sample_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1800000000049999872
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 140
    topic_metadata:
      name: /camera/image_raw/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
  - message_count: 140
    topic_metadata:
      name: /camera/camera_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
  - message_count: 280
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
  - message_count: 280
    topic_metadata:
      name: /odom
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
  - message_count: 280
    topic_metadata:
      name: /imu/data
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Imu
  - message_count: 14
    topic_metadata:
      name: /gps/fix
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/NavSatFix
  - message_count: 0
    topic_metadata:
      name: /tf_static
      offered_qos_profiles: "- history: 1\n  depth: 100\n  reliability: 1\n  durability:\
        \ 1\n  deadline: {sec: 0, nsec: 0}\n  lifespan: {sec: 0, nsec: 0}\n  liveliness:\
        \ 1\n  liveliness_lease_duration: {sec: 0, nsec: 0}\n  avoid_ros_namespace_conventions:\
        \ false"
      serialization_format: cdr
      type: tf2_msgs/msg/TFMessage
  - message_count: 140
    topic_metadata:
      name: /goal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PoseWithCovarianceStamped
  - message_count: 140
    topic_metadata:
      name: /pilot/decision
      offered_qos_profiles: ''
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
  version: 5
