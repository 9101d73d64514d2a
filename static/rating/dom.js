// These modules can be joined into one script for a platform's template. So each import takes one
// line, top-level names are unique, comments have lines of their own, and there are no template
// literals, which platforms fill in.

export const byId = (id) => document.getElementById(id);

export const wait = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

export function fill(text, values) {
  return text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

/** Live regions are read aloud at every write, so write only what has changed. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows the element if there is a text for it. */
export function showText(id, text) {
  setText(byId(id), text || "");
  byId(id).hidden = !text;
}

export function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

export function showScreen(id) {
  for (const screen of document.querySelectorAll(".rating-page main > section")) {
    screen.hidden = screen.id !== id;
  }
  document.onkeydown = null;
  if (id !== "item") showProgress("", 0);
  byId(id).querySelector("h1").focus({ preventScroll: true });
  window.scrollTo(0, 0);
}

export function showProgress(label, share) {
  byId("count").textContent = label;
  byId("progress").value = share;
}

/** Resolves with the id of whichever of these buttons is pressed first. */
export function pressed(...ids) {
  return new Promise((resolve) => {
    for (const id of ids) {
      // A double click's second half would land on a screen that has not been read.
      byId(id).onclick = (event) => event.detail < 2 && resolve(id);
    }
  });
}

/** Until the screen changes, Enter presses this button unless another control has the focus. */
export function pressOnEnter(id) {
  document.onkeydown = (event) => {
    if (event.key !== "Enter" || event.repeat) return;
    if (event.target.closest("a, button, input, dialog")) return;
    event.preventDefault();
    byId(id).click();
  };
}
