"""Rubric Lens: the dashboard's navigation. Each page checks access, as links can bypass this."""

from dashboard.shell.navigation import current_page

current_page().run()
