"""What an office's model and its alias are called in MLflow."""

ALIAS = "augmented"


def model_name(office: str) -> str:
    return f"bpm-{office}"
