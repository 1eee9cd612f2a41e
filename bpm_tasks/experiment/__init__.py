"""The experiment in an immersive virtual environment (IVE), as the researcher records it."""
