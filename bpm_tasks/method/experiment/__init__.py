"""The experiment in an immersive virtual environment (IVE), and its expansion by an HMM."""
