// Shows HTML made by xai_core.views, which escapes all text; adds tips, striking and lighting.
export default function ({ parentElement, data, setTriggerValue }) {
  const host = parentElement.querySelector(".host");
  const tip = parentElement.querySelector(".tip");
  const pieces = () => [...host.querySelectorAll(".piece")];

  if (host.shown !== data.html) {
    const focused = parentElement.activeElement?.dataset.piece;
    host.innerHTML = host.shown = data.html;
    tip.hidden = true;
    for (const unit of host.querySelectorAll(".unit[title]")) {
      unit.dataset.tip = unit.title;
      unit.removeAttribute("title");
    }
    const entry = pieces().find((piece) => piece.dataset.piece === focused) ?? pieces()[0];
    if (entry) entry.tabIndex = 0;
    if (focused) entry?.focus();
  }
  host.classList.toggle("compact", data.compact);

  const showTip = ({ target }) => {
    tip.textContent = target.closest(".unit")?.dataset.tip ?? "";
    tip.hidden = !tip.textContent;
    const box = target.getClientRects()[0];
    if (!box) return;
    const half = tip.offsetWidth / 2 + 8;
    tip.style.left = `${Math.max(half, Math.min(box.left + box.width / 2, innerWidth - half))}px`;
    tip.style.top = `${box.top}px`;
  };

  const strike = (piece) => {
    const struck = piece.getAttribute("aria-pressed") !== "true";
    for (const part of host.querySelectorAll(`[data-piece="${piece.dataset.piece}"]`)) {
      part.setAttribute("aria-pressed", struck);
    }
    const pressed = [...host.querySelectorAll('.piece[aria-pressed="true"]')];
    setTriggerValue("struck", { pieces: pressed.map((part) => Number(part.dataset.piece)) });
  };

  const light = (row) => {
    const button = row.querySelector("button");
    const lit = button.getAttribute("aria-pressed") !== "true" ? row.dataset.lights.split(" ") : [];
    for (const other of host.querySelectorAll("[data-lights] button")) {
      other.setAttribute("aria-pressed", other === button && lit.length > 0);
    }
    for (const piece of pieces()) piece.classList.toggle("lit", lit.includes(piece.dataset.piece));
    host.querySelector(".lit")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };

  host.onpointerover = showTip;
  host.onpointerleave = () => (tip.hidden = true);
  host.onclick = ({ target }) => {
    const piece = target.closest(".piece");
    const row = target.closest("[data-lights]");
    if (piece) strike(piece);
    if (row) light(row);
  };
  host.onkeydown = (event) => {
    const all = pieces();
    const at = all.indexOf(event.target);
    const next = all[at + { ArrowRight: 1, ArrowLeft: -1 }[event.key]];
    if (at >= 0 && [" ", "Enter"].includes(event.key)) {
      strike(event.target);
    } else if (at >= 0 && next) {
      [event.target.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
      showTip({ target: next });
    } else {
      return;
    }
    event.preventDefault();
  };
}
