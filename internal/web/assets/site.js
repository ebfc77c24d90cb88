// Every page works without this script. It adds:
//   data-key="x"  the key x focuses that text field, or clicks any other element
//   data-keys     on a form: Enter sends it, or Ctrl+Enter from a text area
//   data-end      on a box that scrolls: it starts at its end
//   data-needs    on a tick box: the ids of earlier boxes without which its own tick does not count
//   name="once"   on a hidden field of a form: the second half of a double click does not send it
//   data-address  on a page that answers a form: the address that Back and a reload open, in place of sending it again
//   data-fresh    on a page: Back shows it as it is now, with what was typed and ticked
//   data-stored   on a text field: its value is the store's, so Back keeps it only if it was edited
//   data-sending  on a hidden notice: it shows once a form has been sent
//   data-draft    on a form: the name under which this tab keeps what is typed, until data-version changes.
//                 A link saves the form first, and leaves its path in the field "then". data-refused says
//                 that the page came back unsaved. data-while="saved|changed|leaving|waiting" shows a state.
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
  if (event.key.startsWith("Arrow") && event.target.matches("form[data-keys] [type=radio]")) return scrollInstead(event);
  const key = keyOf(event);
  const element = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!element) return;
  event.preventDefault();
  if (element.matches(textFields)) return element.focus();
  document.activeElement.blur();
  element.click();
});

// Arrows would change a focused choice unnoticed. Left and Right still do, for one who came by Tab.
function scrollInstead(event) {
  const distance = { ArrowDown: 40, ArrowUp: -40 }[event.key];
  if (!distance && event.target !== clicked) return;
  event.preventDefault();
  window.scrollBy(0, distance || 0);
}
let clicked;
document.addEventListener("pointerdown", (event) => { clicked = event.target; });

// The tick itself stays, so it counts again as soon as the earlier box is ticked again.
function showNeeds() {
  for (const box of document.querySelectorAll("[data-needs]")) {
    const needed = box.dataset.needs.split(" ").map((id) => id && document.getElementById(id));
    box.indeterminate = box.checked && needed.some((other) => other && (!other.checked || other.indeterminate));
  }
}
document.addEventListener("change", showNeeds);
window.addEventListener("pageshow", showNeeds);

document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.querySelector("[name=once]")) event.preventDefault();
});

document.addEventListener("submit", () => document.querySelector("[data-sending]")?.removeAttribute("hidden"));

const answered = document.querySelector("[data-address]");
if (answered) history.replaceState(null, "", answered.dataset.address);

// The browser's cache would show what has been forgotten since, or a plan as not yet applied.
function keepFresh() {
  const fields = [...document.querySelectorAll("form textarea, form select, form input:not([type=hidden], [type=password], [type=file])")];
  const property = (field) => (field.matches(textFields) ? "value" : "checked");
  const name = (field) => [field.form.getAttribute("action"), field.name, field.matches(textFields) ? "" : field.value].join(" ");
  // A value that came from the store may have been changed or removed since.
  const isOwn = (field) => !("stored" in field.dataset) || field.value !== field.defaultValue;
  const kept = JSON.parse(sessionStorage.getItem("back")) || {};
  sessionStorage.removeItem("back");
  for (const field of fields) {
    if (name(field) in kept) field[property(field)] = kept[name(field)];
  }
  for (const details of document.querySelectorAll("details")) {
    if ([...details.querySelectorAll("textarea")].some((field) => field.value && isOwn(field))) details.open = true;
  }
  window.addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    const typed = fields.filter(isOwn).map((field) => [name(field), field[property(field)]]);
    sessionStorage.setItem("back", JSON.stringify(Object.fromEntries(typed)));
    location.reload();
  });
}
if (document.querySelector("[data-fresh]")) keepFresh();

for (const box of document.querySelectorAll("[data-end]")) box.scrollTop = box.scrollHeight;

function keepDraft(form) {
  const patience = 8000;
  const fields = [...form.querySelectorAll("textarea, input:not([type=hidden])")];
  const property = (field) => (field.matches(textFields) ? "value" : "checked");
  const typed = () => JSON.stringify(fields.map((field) => field[property(field)]));
  const served = typed();
  const changed = () => "refused" in form.dataset || typed() !== served;
  const show = (state, on) => {
    for (const element of document.querySelectorAll(`[data-while=${state}]`)) element.hidden = !on;
  };
  const showState = () => {
    show("saved", !changed());
    show("changed", changed());
  };
  let warned = false;
  let timer;

  const draft = JSON.parse(sessionStorage.getItem(form.dataset.draft));
  if (draft && draft.version === form.dataset.version && !("refused" in form.dataset)) {
    JSON.parse(draft.typed).forEach((value, i) => { fields[i][property(fields[i])] = value; });
  } else if (!("refused" in form.dataset)) {
    sessionStorage.removeItem(form.dataset.draft);
  }
  showState();

  form.addEventListener("input", () => {
    sessionStorage.setItem(form.dataset.draft, JSON.stringify({ version: form.dataset.version, typed: typed() }));
    warned = false;
    show("leaving", false);
    showState();
  });
  form.addEventListener("submit", () => {
    clearTimeout(timer);
    timer = setTimeout(() => show("waiting", true), patience);
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='/']");
    if (!link || !changed() || warned || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    // Only Save may replace a review that was changed elsewhere.
    if (!form.checkValidity() || "refused" in form.dataset) {
      warned = true;
      return show("leaving", true);
    }
    form.elements.then.value = link.pathname;
    form.requestSubmit();
  });
  // A page that Back brings from the browser's cache would show the review as it was before it was saved.
  window.addEventListener("pageshow", (event) => { if (event.persisted) location.replace(location.href); });
}
document.querySelectorAll("form[data-draft]").forEach(keepDraft);
