// Brings each still .explorer picture alive once it is scrolled near.

function makeSlider(control, onInput) {
  const label = document.createElement("label");
  const name = document.createElement("span");
  const slider = document.createElement("input");
  const shown = document.createElement("output");
  name.textContent = control.label;
  Object.assign(slider, { type: "range", min: 0, max: control.texts.length - 1 });
  slider.value = control.opening;
  const describe = () => {
    shown.textContent = control.texts[slider.value];
    slider.setAttribute("aria-valuetext", shown.textContent);
  };
  slider.addEventListener("input", () => {
    describe();
    onInput();
  });
  describe();
  label.append(name, slider, shown);
  return label;
}

function bringAlive(figure) {
  const { folder, controls, captions } = JSON.parse(figure.dataset.plan);
  const picture = figure.querySelector("img");
  const caption = figure.querySelector("figcaption");
  // Holding the images keeps them in memory, so that a step waits for no request.
  const frames = captions.map((_, n) => Object.assign(new Image(), { src: `${folder}${n}.webp` }));
  const panel = document.createElement("div");
  const show = () => {
    const sliders = [...panel.querySelectorAll("input")];
    const n = sliders.reduce((sum, s, i) => sum * controls[i].texts.length + s.valueAsNumber, 0);
    picture.src = frames[n].src;
    picture.alt = caption.textContent = captions[n];
  };
  panel.className = "controls";
  panel.append(...controls.map((control) => makeSlider(control, show)));
  figure.prepend(panel);
}

document.addEventListener("DOMContentLoaded", () => {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        observer.unobserve(target);
        bringAlive(target);
      }
    },
    { rootMargin: "300px" },
  );
  document.querySelectorAll(".explorer").forEach((figure) => observer.observe(figure));
});
