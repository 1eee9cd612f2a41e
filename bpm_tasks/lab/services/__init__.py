"""Airflow and MLflow's UI, run for a lab."""
