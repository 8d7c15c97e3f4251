"""Rubric Lens against Captum, shap and lime. docs/speed.md gives the method."""
