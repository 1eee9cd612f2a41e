"""What users read: the status, each office's report, and the lab's page."""
