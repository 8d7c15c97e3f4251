"""Making and withdrawing experts' links, and seeing how far each has come."""

from urllib.parse import urlsplit

import streamlit as st

from dashboard.project.project_picker import pick_dimension
from dashboard.shell import access
from dashboard.shell.page import link_to
from dashboard.widgets.display import errors_shown, plain
from xai_core import XaiError
from xai_core.cohort.plans import sample_of
from xai_core.scorers.api.endpoint import is_loopback
from xai_core.store import experts, projects, responses
from xai_core.store.tables import Expert, Project

_USUAL_QUEUE = 20
_ORIGINS = {"imported": "Imported marks", "model": "Model-labelled"}


def draw_links(project: Project) -> None:
    with st.expander("Instructions that experts see"):
        typed = st.text_area("Instructions", project.instructions, key=f"instructions {project.id}")
        if typed != project.instructions:
            projects.set_instructions(project.id, typed)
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
    with st.form("expert"):
        with st.container(horizontal=True):
            name = st.text_input("Expert's name or code", help="A known name adds to their queue.")
            items = [None, *responses.item_counts(project.id)]
            item = st.selectbox("Item", items, format_func=lambda item: item or "All items")
            dimension = pick_dimension(project, "expert")
            tip = "A random sample, the same for every expert, so that they can be compared."
            count = st.number_input("Responses", 1, None, _USUAL_QUEUE, help=tip)
        if not st.form_submit_button("Make the link", type="primary"):
            return
    with errors_shown():
        listed = [i for i, own in responses.listing(project.id) if item in (None, own)]
        if not listed:
            raise XaiError("This project has no responses yet. Import some first.")
        known = (e for e in experts.experts_of(project.id) if e.origin == "link")
        expert = next((e for e in known if e.name == name.strip()), None)
        expert = expert or experts.add_expert(project.id, name)
        added = experts.assign(expert.id, responses.by_ids(sample_of(listed, count)), dimension)
        st.caption(f"{added:,} responses were added to the queue.")
        if expert.link_hash is None:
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
    queues: dict[int, list[experts.Marked]] = {}
    for marked in experts.assignments_of(project.id):
        queues.setdefault(marked.expert.id, []).append(marked)
    if queues:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader("Progress", anchor=False)
            st.button("Refresh", icon=":material/refresh:", type="tertiary")
    for queue in queues.values():
        expert, touched = queue[0].expert, [m.assignment for m in queue if m.assignment.annotation]
        done = sum(bool(a.annotation and a.annotation.done) for a in touched)
        last = max((a.changed for a in touched), default="")[:16].replace("T", " ")
        outdated = sum(not marked.current for marked in queue)
        facts = [
            f"**{plain(expert.name)}**",
            f"{done:,} of {len(queue):,} done, {len(touched) - done:,} begun",
            f"{outdated:,} on an earlier text or rubric" * bool(outdated),
            _ORIGINS.get(expert.origin) or (last and plain(f"last change {last} UTC")),
            "no link" * (expert.origin == "link" and not expert.link_hash),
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
                    disabled=not expert.link_hash,
                )
