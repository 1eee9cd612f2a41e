"""Each job measured beside its peer, in one run. All data are simulated unless named."""
