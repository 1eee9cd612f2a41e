"""The lab's page, which a plugin shows in Airflow."""
