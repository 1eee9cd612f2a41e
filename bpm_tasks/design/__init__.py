"""Simulated years of lighting in a design, and the schedule that EnergyPlus takes."""
