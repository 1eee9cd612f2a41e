-- For a server of your own. A lab's private cluster makes these itself.
CREATE DATABASE warehouse;
CREATE DATABASE airflow;
CREATE DATABASE mlflow;
