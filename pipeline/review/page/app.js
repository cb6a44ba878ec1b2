"use strict";
// Text from the server only ever goes into the page as text nodes.

const byId = (id) => document.getElementById(id);
// A private link's token is in the fragment, which browsers send to no server and no log. A worker's comes on joining.
let token = location.hash.slice(1);
let queue = { items: [] };
let position = 0;
let item = null;
// What stands in place of the item, if anything: its `title`, its `content`, and its `button` with an `action`.
let panel = null;
let active = 0;
let skipping = false;
let busy = false;
// The answer as it was when the item was drawn, or when the person was warned of leaving it unsaved.
let settled = "";
// The server never sends a worker's answers back, so they are kept here for going back.
const saved = new Map();

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

async function call(path, body) {
  const options = { headers: { Authorization: `Bearer ${token}` } };
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error(`The server does not answer.${body ? " This answer is not saved yet." : ""} Try again shortly.`);
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

function tell(text, calm = false) {
  Object.assign(byId("message"), { textContent: text, className: calm ? "calm" : "" });
}

// One action at a time, so that a held key cannot answer an item unseen.
async function act(action) {
  if (busy) return;
  busy = true;
  tell("");
  try {
    await action();
  } catch (error) {
    if (error.status === 404) await reload().catch(() => {});
    if (error.status === 401 || !queue.triggers) {
      for (const id of ["top", "item", "panel", "note-row", "buttons", "keys"]) byId(id).hidden = true;
      Object.assign(byId("finished"), { hidden: false, textContent: error.message });
    } else tell(error.message, error.status === 404);
  } finally {
    busy = false;
  }
}

async function begin() {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  if (query.study) ({ token } = await call("join", { query }));
  await reload();
}

async function reload() {
  queue = await call("queue");
  const next = queue.items.findIndex((entry) => !entry.done);
  await show(next < 0 ? queue.items.length : next);
  if (queue.worker?.code) {
    const content = [element("p", "", "Every answer is saved. Your completion code is"), element("p", "code", queue.worker.code)];
    showPanel({ title: "Thank you", content });
  } else if (queue.worker?.consent) {
    const action = async () => {
      await call("consent", {});
      showInstructions();
    };
    const content = [element("p", "prose", queue.worker.consent), element("p", "", "If you do not agree, close this page.")];
    showPanel({ title: "Consent", content, button: "I agree", action });
  }
}

function showInstructions() {
  showPanel({ title: "Instructions", content: [element("p", "prose", queue.instructions)], button: "Go on", action: reload });
}

async function showTeam() {
  const { table, warnings, notes } = await call("status");
  const rows = table.map((row, index) => element("tr", "", ...row.map((cell) => element(index ? "td" : "th", "", cell))));
  const content = [...warnings.map((text) => element("p", "warning", text)), element("div", "scroll", element("table", "", ...rows))];
  const lines = notes.map((note) => element("li", "", `${note.item}, ${note.person}: ${note.note}`));
  if (lines.length) content.push(element("h1", "", "Notes"), element("ul", "", ...lines));
  showPanel({ title: "Annotators", content, button: "Back to the items", action: reload });
}

function showPanel(next) {
  [panel, item] = [next, null];
  byId("panel").replaceChildren(element("h1", "", panel.title), ...panel.content);
  drawFrame();
}

async function show(index) {
  item = index < queue.items.length ? await call(`items/${queue.items[index].id}`) : null;
  if (item) item.answer ??= saved.get(item.id);
  [position, panel] = [index, null];
  drawFrame();
  if (item) drawItem();
}

function drawFrame() {
  const done = queue.items.filter((entry) => entry.done).length;
  const shown = { top: true, buttons: !panel || panel.button, item, panel, finished: !item && !panel, back: !panel };
  Object.assign(shown, { skip: item, "note-row": item, keys: item, next: item && queue.items[position].done });
  Object.assign(shown, { more: !panel && (queue.adjudicator || queue.worker), progress: !panel, count: !panel });
  for (const [id, visible] of Object.entries(shown)) byId(id).hidden = !visible;
  byId("who").textContent = queue.adjudicator ? "Adjudication" : queue.name;
  byId("more").textContent = queue.adjudicator ? "Annotators" : "Help";
  Object.assign(byId("progress"), { max: queue.items.length || 1, value: done });
  byId("count").textContent = `${item ? `Item ${position + 1} · ` : ""}${done} of ${queue.items.length} done`;
  byId("finished").textContent = queue.items.length ? "All done, and every answer is saved." : "Nothing is waiting for you yet.";
  byId("back").disabled = position === 0;
  setSkipping(Boolean(item?.answer && !item.answer.labels));
  scrollTo(0, 0);
}

function drawItem() {
  const { done, practice } = queue.items[position];
  const mark = practice ? "Practice. " : !done ? "" : queue.adjudicator ? "You have settled this one. " : "You have answered this one. ";
  const task = queue.adjudicator
    ? "The annotators did not agree. Choose the gold emotions, or drop the scene."
    : "Which emotion does each person most likely feel?";
  byId("task").replaceChildren(element("b", "", mark), task);
  byId("sentence").replaceChildren(
    ...item.parts.map((part) => ("person" in part ? element("mark", `person-${part.person}`, part.text) : part.text)),
  );
  const remarks = (item.answers ?? []).filter((answer) => answer.note || !answer.labels);
  byId("notes").replaceChildren(
    ...remarks.map((answer) => element("li", "", `${answer.person}${answer.labels ? "" : " skipped"}: ${answer.note}`)),
  );
  byId("people").replaceChildren(...item.people.map(drawPerson));
  byId("note").value = item.answer?.note ?? "";
  byId("sentence").focus({ preventScroll: true });
  activate(Math.max(chosen().indexOf(null), 0));
  settled = JSON.stringify(answer());
}

function drawPerson(person, index) {
  const given = (item.answers ?? []).filter((answer) => answer.labels);
  const [own, other] = [index, 1 - index].map((side) => new Set(given.map((answer) => answer.labels[side])).size);
  // Never both, so that no ruling can be saved unread.
  const undisputed = own === 1 && other > 1 ? given[0].labels[index] : null;
  const box = element("fieldset", `person-${index}`, element("legend", "", `${"AB"[index]} · ${person.role}`));
  person.options.forEach((emotion, number) => {
    const checked = emotion === (item.answer ? item.answer.labels?.[index] : undisputed);
    const input = Object.assign(element("input", ""), { type: "radio", name: `person-${index}`, value: emotion, checked });
    input.addEventListener("change", () => choose(index, number));
    const votes = given.filter((answer) => answer.labels[index] === emotion);
    const name = element("strong", "", emotion, ...votes.map((answer) => element("span", "vote", answer.person)));
    const key = number < 9 ? element("kbd", "", String(number + 1)) : element("span", "");
    box.append(element("label", "", input, name, key, element("span", "trigger", queue.triggers[emotion])));
  });
  return box;
}

const chosen = () => [0, 1].map((index) => document.querySelector(`[name=person-${index}]:checked`)?.value ?? null);

const answer = () => ({ labels: skipping ? null : chosen(), note: byId("note").value });

function activate(index) {
  active = index;
  document.querySelectorAll("fieldset").forEach((box, own) => box.classList.toggle("active", own === index));
}

function choose(index, number) {
  const input = document.getElementsByName(`person-${index}`)[number];
  if (!input) return;
  input.checked = true;
  setSkipping(false);
  activate(chosen()[1 - index] ? index : 1 - index);
}

function setSkipping(value) {
  skipping = value;
  const verb = queue.adjudicator ? "Drop" : "Skip";
  byId("skip-label").textContent = skipping ? "Cancel" : verb;
  byId("skip-key").textContent = skipping ? "Esc" : verb[0];
  byId("note-label").textContent = skipping ? `Why ${verb.toLowerCase()} it?` : "Note (optional)";
  byId("save-label").textContent = panel ? panel.button : !item ? "Check for more" : skipping ? `${verb} it` : "Save";
}

function startSkip() {
  setSkipping(true);
  byId("note").focus();
}

async function save() {
  if (panel) return panel.action?.();
  if (!item) return reload();
  const missing = skipping ? -1 : chosen().indexOf(null);
  if (missing >= 0) {
    activate(missing);
    tell(`Choose an emotion for ${item.people[missing].role}.`);
    return document.querySelectorAll("fieldset")[missing].scrollIntoView({ block: "end" });
  }
  const given = answer();
  const { gold } = await call(`items/${item.id}`, { ...given, sentence: item.sentence });
  queue.items[position].done = true;
  if (queue.worker) saved.set(item.id, given);
  settled = JSON.stringify(given);
  if (gold) return showFeedback(gold, given.labels);
  const next = queue.items.findIndex((entry, index) => index > position && !entry.done);
  await (next < 0 ? reload() : show(next));
}

function showFeedback(gold, labels) {
  const content = [element("p", "prose", item.sentence)];
  item.people.forEach(({ role }, index) => {
    const verdict = gold[index] === labels?.[index] ? "Right. " : labels ? `You chose ${labels[index]}. ` : "";
    const why = `Annotators agreed that ${role} feels ${gold[index]}: ${queue.triggers[gold[index]]}.`;
    content.push(element("p", "", element("strong", "", verdict), why));
  });
  showPanel({ title: "Practice", content, button: "Go on", action: reload });
}

// The first try to leave a changed answer only warns.
function leave(action) {
  act(() => {
    if (!item || JSON.stringify(answer()) === settled) return action();
    settled = JSON.stringify(answer());
    tell("This answer is not saved. Save it, or do that again to leave without it.");
  });
}

const back = () => position > 0 && !panel && leave(() => show(position - 1));
const forward = () => item && queue.items[position].done && leave(() => (position + 1 < queue.items.length ? show(position + 1) : reload()));
byId("back").addEventListener("click", back);
byId("next").addEventListener("click", forward);
byId("more").addEventListener("click", () => leave(queue.adjudicator ? showTeam : showInstructions));
byId("save").addEventListener("click", () => act(save));
byId("skip").addEventListener("click", () => (skipping ? setSkipping(false) : startSkip()));
addEventListener("hashchange", () => location.reload());

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "enter" && event.target.tagName !== "BUTTON") {
    if (!event.repeat && !byId("buttons").hidden) act(save);
  } else if (key === "escape" && item) {
    setSkipping(false);
    byId("sentence").focus();
  } else if (event.target === byId("note") || busy) return;
  else if (key === "arrowleft") back();
  else if (key === "arrowright") forward();
  else if (!item) return;
  else if (/^[1-9]$/.test(key)) choose(active, Number(key) - 1);
  else if (key === "a" || key === "b") activate("ab".indexOf(key));
  else if (key === (queue.adjudicator ? "d" : "s")) startSkip();
  else if (key === "n") byId("note").focus();
  else return;
  event.preventDefault();
});

act(begin);
