"""The updated BPMs in MLflow. Nothing that says when a person was in their office goes there."""
