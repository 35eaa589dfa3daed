rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration:
    nanoseconds: 14900000000
  files:
  - duration:
      nanoseconds: 14900000000
    message_count: 300
    path: sample_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1800000000000000000
  message_count: 300
  relative_file_paths:
  - sample_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1800000000000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 150
    topic_metadata:
      name: /odom
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
  - message_count: 150
    topic_metadata:
      name: /camera/image_raw/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
  version: 5
