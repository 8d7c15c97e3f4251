"""Making and withdrawing experts' links, and seeing how far each has come."""

from collections.abc import Iterable
from urllib.parse import urlsplit

import streamlit as st

from dashboard.experts.views import draw_step_button
from dashboard.session.draft import kept_value
from dashboard.shell import access
from dashboard.shell.page import link_to
from dashboard.shell.visitor import is_protected
from dashboard.widgets.display import KEPT, errors_shown, plain
from xai_core.base.names import counted
from xai_core.data.marking_progress import ExpertProgress, MarkingProgress
from xai_core.data.marks import Expert
from xai_core.projects import ExpertLink, Project
from xai_core.scorers.api.endpoint import is_loopback
from xai_core.views.words.expert_study import progress_text

_ORIGINS = {"imported": "imported marks", "model": "model-labelled"}
_HOW_TO_REACH_EXPERTS = """\
Rubric Lens is running on your own computer, so a link that you e-mail will not open.
- **If the expert can come to this computer,** open the link for them in a private window.
- **If not,** ask your IT staff to put Rubric Lens on a server, with `rubric-lens --public-url`
  and its address. Move your project there with **Projects › Export the project**, and make the
  link again.
"""


def draw_links(project: Project) -> None:
    progress = project.study.progress()
    _draw_standing(project, progress)
    if not project.study.sample():
        st.info("Before you invite anyone, choose the answers that they are to mark.")
        draw_step_button(project, "plan", "Plan the study")
    elif is_ready_for_links():
        _draw_new_link(project)
    _draw_gaps(project, progress)
    draw_links_of(project, progress.experts)
    _draw_progress(project, progress)


def are_links_local() -> bool:
    return is_loopback(urlsplit(link_to("annotate")).hostname or "")


def is_ready_for_links() -> bool:
    """Until it is, it asks for a passphrase."""
    if is_protected():
        return True
    st.info(
        "Before the first link, set a passphrase for your own pages. An expert who can reach "
        "this server could otherwise open them too.",
        icon=":material/lock:",
    )
    access.draw_passphrase_form("Set it and go on")
    return False


def _draw_standing(project: Project, progress: MarkingProgress) -> None:
    if not progress.finished:
        return
    is_enough = progress.sufficiency.is_enough
    show = st.success if is_enough else st.info
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show(plain(progress_text(progress.sufficiency)))
        draw_step_button(project, "findings", "See what was found", primary=is_enough)


def _draw_new_link(project: Project) -> None:
    # A new key empties the box once the expert is invited.
    key = f"invited {project.id} {len(project.experts.all())}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Expert's name or code", key=key, width=420, **KEPT)
        is_asked = st.button("Make the link", type="primary")
    if not is_asked:
        return
    with errors_shown():
        expert = project.study.invite(name)
        if not expert.has_link:
            issue_link(project, expert)
            st.rerun()
        lost = "If they have lost it, press New link beside their name."
        st.info(plain(f"{expert.name} already has a link, which still works. {lost}"))


def _draw_gaps(project: Project, progress: MarkingProgress) -> None:
    if not progress.sample:
        return
    planned = project.study.design().experts
    seated = (row for row in progress.by_expert() if row.expert.seat)
    invited = sum(row.expert.is_active or row.is_finished for row in seated)
    st.caption(
        f"Invited: {invited:,} of the {counted(planned, 'expert')} in your plan. Experts see no "
        "score, and nobody else's marks."
    )
    if progress.unassigned and any(expert.seat for expert in progress.experts):
        has_withdrawn = any(row.withdrawn for row in progress.by_expert())
        refresh = "Press Refresh to hand out corrected answers. " if has_withdrawn else ""
        st.warning(
            f"Nobody with a link has {counted(len(progress.unassigned), 'answer')} of the sample. "
            f"{refresh}The next expert whom you invite gets a share that has nobody."
        )
    if practised := progress.used_for_practice:
        st.warning(
            f"Experts practised on {counted(len(practised), 'answer')} of the sample, and practice "
            "does not count. Add as many to the sample, under Plan."
        )


def _secrets_of(project: Project) -> dict[int, str]:
    """Of the links that were made in this browser, by expert. The store holds only their hashes."""
    return kept_value(f"links {project.id}", dict)


@access.owner_only
def issue_link(project: Project, expert: Expert) -> None:
    secrets = _secrets_of(project)
    secrets.pop(expert.id, None)
    secrets[expert.id] = project.experts.issue_link(expert.id)


def draw_links_of(project: Project, experts: Iterable[Expert]) -> None:
    """Those that were made in this browser and still work, the newest first."""
    names = {expert.id: expert.name for expert in experts}
    links = {
        names[expert_id]: link_to("annotate", link=secret)
        for expert_id, secret in reversed(_secrets_of(project).items())
        if expert_id in names and ExpertLink(secret).works
    }
    is_local = are_links_local()
    for name, link in links.items():
        what_to_do = f"Send this link to {plain(name)}."
        if is_local:
            what_to_do = f"The link for {plain(name)} opens on this computer only."
        with st.container(gap="xsmall"):
            st.markdown(f"**{what_to_do}** Copy it now, as it is not stored.")
            st.code(link, language=None, wrap_lines=True)
    if links and is_local:
        st.warning(_HOW_TO_REACH_EXPERTS, icon=":material/computer:")


def _draw_progress(project: Project, progress: MarkingProgress) -> None:
    rows = progress.by_expert()
    if not rows:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Progress", anchor=False)
        st.button(
            "Refresh",
            help="It also puts corrected answers into the queues.",
            on_click=access.owner_only(project.study.deal),
            icon=":material/refresh:",
            type="tertiary",
        )
    for row in rows:
        expert = row.expert
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(row.done / max(1, row.tasks), " · ".join(_facts_on(row)))
            if expert.origin == "link" and is_protected():
                tip = "The link before it stops working. Marks are kept."
                st.button("New link", f"issue {expert.id}", tip, issue_link, (project, expert))
                st.button(
                    "Revoke",
                    f"revoke {expert.id}",
                    on_click=access.owner_only(project.experts.revoke_link),
                    args=(expert.id,),
                    disabled=not expert.has_link,
                )


def _facts_on(row: ExpertProgress) -> list[str]:
    expert = row.expert
    facts = [f"**{plain(expert.name)}**", f"{row.done:,} of {row.tasks:,} done"]
    if row.begun:
        facts.append(f"{row.begun:,} begun")
    if row.withdrawn:
        facts.append(f"{row.withdrawn:,} withdrawn, as their text or scale has changed")
    if expert.left_out:
        facts.append("left out")
    if expert.origin in _ORIGINS:
        facts.append(_ORIGINS[expert.origin])
    elif not expert.has_link:
        facts.append("no link")
    elif row.last_change:
        facts.append(plain(f"last change {row.last_change[:16].replace('T', ' ')} UTC"))
    return facts
