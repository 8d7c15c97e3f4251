"""Rubric Lens against Captum, shap and lime. docs/measurements.md gives the method."""
