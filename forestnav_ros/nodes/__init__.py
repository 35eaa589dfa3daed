"""The rclpy nodes: a file for each, beside what they share."""
