"""What the baselines are called in print."""

BASELINES = {
    "hunt": "Hunt",
    "existing_bpm": "the existing BPM",
    "lightswitch_2002": "Lightswitch-2002",
    "base_rate": "the office's base rate",
    "logistic_regression": "logistic regression",
}
