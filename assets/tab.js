// Names this tab to the server, and sees that the last thing typed reaches it.
const NAME = "rubric-lens-tab";
const TYPED = "rubric-lens-typed";
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const isIdle = () => document.querySelector('[data-test-script-state="notRunning"]') !== null;

const keyClassOf = (element) => [...element.classList].find((name) => name.startsWith("st-key-"));

const holdsAllowedNumber = ({ value, validity }) =>
  value !== "" && !validity.rangeUnderflow && !validity.rangeOverflow;

// A box sends its text only when it is left, so the server may not have what is on screen.
function noteWhatIsTyped() {
  const texts = document.querySelectorAll('.stTextArea textarea, .stTextInput input[type="text"]');
  const numbers = [...document.querySelectorAll(".stNumberInput input")].filter(holdsAllowedNumber);
  const keyOf = (box) => keyClassOf(box.closest(".stElementContainer"));
  const typed = [
    ...[...texts].map((box) => [keyOf(box), box.value]),
    ...numbers.map((box) => [keyOf(box), Number(box.value)]),
  ];
  if (typed.length) sessionStorage.setItem(TYPED, JSON.stringify(Object.fromEntries(typed)));
}

// The click that leaves a box would fetch the file as it was before the edit, so it waits.
function holdDownloadsAfterEdits() {
  let isEdited = false;
  document.addEventListener("input", () => (isEdited = true), true);
  document.addEventListener(
    "click",
    async (event) => {
      const place = event.target.closest?.('[class*="st-key-download-"]');
      if (!place || !isEdited) return;
      event.stopPropagation();
      const key = keyClassOf(place);
      do await pause(200);
      while (!isIdle());
      isEdited = false;
      const drawnAgain = place.isConnected ? place : document.getElementsByClassName(key)[0];
      [...(drawnAgain?.querySelectorAll("button") ?? [])].find((button) => button.offsetParent)?.click();
    },
    true,
  );
}

export default function ({ data, setTriggerValue }) {
  if (data.tab) {
    sessionStorage.setItem(NAME, data.tab);
    sessionStorage.removeItem(TYPED);
  } else {
    const typed = JSON.parse(sessionStorage.getItem(TYPED) ?? "{}");
    setTriggerValue("earlier", { tab: sessionStorage.getItem(NAME), typed });
  }

  if (window.rubricLensListens) return;
  window.rubricLensListens = true;
  window.addEventListener("pagehide", noteWhatIsTyped);
  holdDownloadsAfterEdits();
}
