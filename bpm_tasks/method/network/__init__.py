"""Training the neural network that mixes the experiment with the existing BPM."""
