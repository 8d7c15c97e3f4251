// Shrinks a slide's text until all of the slide shows.
export default function () {
  let fitted = "";
  const fit = () => {
    const slide = document.querySelector('[class*="st-key-slide-"]');
    if (!slide) return;
    const state = () => [slide.className, innerWidth, innerHeight, slide.scrollHeight, slide.innerText].join();
    if (state() === fitted) return;
    for (let share = 100; share >= 40; share -= 3) {
      slide.style.setProperty("--fit", (share / 100) * Math.min(innerWidth / 1280, innerHeight / 720));
      if (slide.scrollHeight <= slide.clientHeight + 1) break;
    }
    fitted = state();
  };
  // Charts, fonts and the text's own frames each arrive in their own time.
  const timer = setInterval(fit, 80);
  return () => clearInterval(timer);
}
