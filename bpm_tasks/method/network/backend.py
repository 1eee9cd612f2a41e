"""TensorFlow and Keras, imported without their start-up notices."""

import os

from bpm_tasks._util.errors import UserError

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN announces itself whatever the log level, and its sums vary with the processor.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

try:
    import tensorflow as tf
except ModuleNotFoundError:
    raise UserError(
        "Training needs TensorFlow, which is not installed. Intel Macs have none: use Compose."
    ) from None
import keras

tf.get_logger().setLevel("ERROR")

__all__ = ["keras", "tf"]
