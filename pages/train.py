"""Training a scorer on a project's ratings, and studies that compare the ways to do it."""

from dashboard.shell.page import owner_page
from dashboard.training.study_panel import draw_studies
from dashboard.training.train_panel import draw_training
from dashboard.widgets.address import keep_in_address, take_from_address
from dashboard.widgets.display import switch

_VIEWS = {"train": "Train a judge", "study": "Study which explains best"}

with owner_page("Training"):
    take_from_address("view", "training view", {name: name for name in _VIEWS})
    view = switch(
        "Show", list(_VIEWS), "training view", format_func=_VIEWS.get, label_visibility="collapsed"
    )
    keep_in_address("view", view)
    if view == "train":
        draw_training()
    else:
        draw_studies()
