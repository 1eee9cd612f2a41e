"""Tells Airflow of the product."""

from airflow.plugins_manager import AirflowPlugin


class BpmLab(AirflowPlugin):
    name = "bpm_lab"
