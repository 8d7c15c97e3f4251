"""Making and withdrawing experts' links, and seeing how far each has come."""

from urllib.parse import urlsplit

import streamlit as st

from dashboard.project.project_picker import pick_dimension, pick_item
from dashboard.shell import access
from dashboard.shell.page import link_to
from dashboard.widgets.display import errors_shown, plain
from xai_core import XaiError
from xai_core.base.names import counted
from xai_core.data.marks import Assignment, Expert
from xai_core.projects import experts, items, responses
from xai_core.projects.plans import sample_of
from xai_core.projects.project import Project
from xai_core.scorers.api.endpoint import is_loopback

_USUAL_QUEUE = 20
_ORIGINS = {"imported": "Imported marks", "model": "Model-labelled"}


def draw_links(project: Project) -> None:
    with st.expander("Instructions that experts see"):
        saved = experts.instructions_of(project.id)
        typed = st.text_area("Instructions", saved, key=f"instructions {project.id}")
        if typed != saved:
            experts.set_instructions(project.id, typed)
    if access.is_protected():
        _draw_new_link(project)
    else:
        st.info(
            "Before the first link, set a passphrase for your own pages. An expert who can reach "
            "this server could otherwise open them too.",
            icon=":material/lock:",
        )
        access.draw_passphrase_form("Set it and go on")
    if made := st.session_state.get(f"link {project.id}"):
        _draw_link(*made)
    _draw_progress(project)


def _draw_new_link(project: Project) -> None:
    answered, live = responses.ids_by_item(project.id), items.dimensions_of(project.id)
    with st.form("expert"):
        with st.container(horizontal=True):
            name = st.text_input("Expert's name or code", help="A known name adds to their queue.")
            item = pick_item(list(answered), f"expert item {project.id}", everything=True)
            dimension = pick_dimension(live, f"expert dimension {project.id}")
            tip = "A random sample, the same for every expert, so that they can be compared."
            count = st.number_input("Responses", 1, None, _USUAL_QUEUE, help=tip)
        if not st.form_submit_button("Make the link", type="primary"):
            return
    with errors_shown():
        marked = {
            response_id: d
            for d in live
            if item in (None, d.item) and dimension in (None, d.name)
            for response_id in answered.get(d.item, ())
        }
        if not marked:
            raise XaiError(
                "No response has this item and dimension. Import some, or choose others."
            )
        known = (e for e in experts.experts_of(project.id) if e.origin == "link")
        expert = next((e for e in known if e.name == name.strip()), None)
        expert = expert or experts.add_expert(project.id, name)
        added = experts.assign(expert.id, [(i, marked[i], None) for i in sample_of(marked, count)])
        st.caption(f"Added to the queue: {counted(added, 'response')}.")
        if not expert.has_link:
            _issue(expert)


def _issue(expert: Expert) -> None:
    st.session_state[f"link {expert.project_id}"] = (expert.name, experts.issue_link(expert.id))


def _revoke(expert: Expert) -> None:
    experts.revoke_link(expert.id)
    st.session_state.pop(f"link {expert.project_id}", None)


def _draw_link(name: str, token: str) -> None:
    link = link_to("annotate", link=token)
    st.success(plain(f"Send this link to {name}. Copy it now: it cannot be looked up later."))
    st.code(link, language=None, wrap_lines=True)
    if is_loopback(urlsplit(link).hostname or ""):
        st.caption(
            "This address works on this computer only. For others to reach it, start Rubric Lens "
            "with `--public-url` and the address of your server or tunnel."
        )


def _draw_progress(project: Project) -> None:
    queues: dict[int, list[Assignment]] = {}
    for marked in experts.assignments_of(project.id):
        queues.setdefault(marked.expert.id, []).append(marked)
    if queues:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader("Progress", anchor=False)
            st.button("Refresh", icon=":material/refresh:", type="tertiary")
    for queue in queues.values():
        expert, touched = queue[0].expert, [task for task in queue if task.annotation]
        done = sum(bool(a.annotation and a.annotation.done) for a in touched)
        last = max((a.changed for a in touched), default="")[:16].replace("T", " ")
        outdated = sum(not marked.counts for marked in queue)
        facts = [
            f"**{plain(expert.name)}**",
            f"{done:,} of {len(queue):,} done, {len(touched) - done:,} begun",
            f"{outdated:,} on an earlier text or dimension" * bool(outdated),
            _ORIGINS.get(expert.origin) or (last and plain(f"last change {last} UTC")),
            "no link" * (expert.origin == "link" and not expert.has_link),
        ]
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(done / len(queue), " · ".join(filter(None, facts)))
            if expert.origin == "link" and access.is_protected():
                tip = "The link before it stops working. Marks are kept."
                st.button("New link", f"issue {expert.id}", tip, _issue, (expert,))
                st.button(
                    "Revoke",
                    f"revoke {expert.id}",
                    None,
                    _revoke,
                    (expert,),
                    disabled=not expert.has_link,
                )
