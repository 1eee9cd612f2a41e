"""What the baselines are called in print."""

BASELINES = {
    "lightswitch_2002": "Lightswitch-2002",
    "follows_presence": "the light following presence",
    "logistic_regression": "logistic regression",
    "base_rate": "the office's base rate",
    "hunt": "Hunt as the paper applies it",
    "existing_bpm": "the lab's curve as the paper applies it",
}
# A smaller difference in Brier score changes no decision, so it is not called a win or a loss.
LEAST_DIFFERENCE = 0.002
# The headline compares the augmented BPM with the strongest of these.
RIVALS = ("lightswitch_2002", "follows_presence", "logistic_regression")
