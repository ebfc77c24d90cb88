// Every page works without this script. It adds:
//   data-key="x"  the key x focuses that text field, or clicks any other element
//   data-keys     on a form: Enter sends it, or Ctrl+Enter from a text area
//   data-end      on a box that scrolls: it starts at its end
//   data-needs    on a tick box: the ids of earlier boxes without which its own tick does not count
"use strict";

// On a Gujarati or Hindi layout the key's place counts, not its letter.
function keyOf(event) {
  if (/^[\x20-\x7e]$/.test(event.key)) return event.key.toLowerCase();
  const place = /^(?:Key|Digit)(.)$/.exec(event.code);
  return place ? place[1].toLowerCase() : "";
}

const textFields = "textarea, select, input:not([type=radio], [type=checkbox], [type=submit])";

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.repeat || event.altKey) return;
  const typing = event.target.matches(textFields);
  const control = event.ctrlKey || event.metaKey;
  if (event.key === "Escape" && typing) return event.target.blur();
  if (event.key === "Enter") {
    const form = document.querySelector("form[data-keys]");
    if (form && (control || !(typing || event.target.matches("a, button, summary")))) {
      event.preventDefault();
      form.requestSubmit();
    }
    return;
  }
  if (typing || control) return;
  const key = keyOf(event);
  const element = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!element) return;
  event.preventDefault();
  if (element.matches(textFields)) return element.focus();
  element.focus({ preventScroll: true });
  element.click();
});

// The tick itself stays, so it counts again as soon as the earlier box is ticked again.
function showNeeds() {
  for (const box of document.querySelectorAll("[data-needs]")) {
    const needed = box.dataset.needs.split(" ").map((id) => id && document.getElementById(id));
    box.indeterminate = box.checked && needed.some((other) => other && (!other.checked || other.indeterminate));
  }
}
document.addEventListener("change", showNeeds);
window.addEventListener("pageshow", showNeeds);

for (const box of document.querySelectorAll("[data-end]")) box.scrollTop = box.scrollHeight;
