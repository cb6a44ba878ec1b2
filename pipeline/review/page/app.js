"use strict";
// Text from the server only ever goes into the page as text nodes.

const byId = (id) => document.getElementById(id);
// The token is in the fragment, which browsers send to no server and no log.
const token = location.hash.slice(1);
let queue = { items: [] };
let position = 0;
let item = null;
let active = 0;
let skipping = false;
let busy = false;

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

// One action at a time, so that a held key cannot answer an item unseen.
async function act(action) {
  if (busy) return;
  busy = true;
  byId("message").textContent = "";
  try {
    await action();
  } catch (error) {
    if (error.status === 404) await reload().catch(() => {});
    byId("message").textContent = error.message;
  } finally {
    busy = false;
  }
}

async function reload() {
  queue = await call("queue");
  const next = queue.items.findIndex((entry) => !entry.done);
  await show(next < 0 ? queue.items.length : next);
}

async function show(index) {
  item = index < queue.items.length ? await call(`items/${queue.items[index].id}`) : null;
  position = index;
  const done = queue.items.filter((entry) => entry.done).length;
  byId("who").textContent = queue.adjudicator ? "Adjudication" : queue.name;
  Object.assign(byId("progress"), { max: queue.items.length || 1, value: done });
  byId("count").textContent = `${item ? `Item ${index + 1} · ` : ""}${done} of ${queue.items.length} done`;
  byId("item").hidden = byId("skip").hidden = !item;
  byId("finished").hidden = Boolean(item);
  byId("finished").textContent = queue.items.length ? "All done, and every answer is saved." : "Nothing is waiting for you yet.";
  byId("back").disabled = index === 0;
  if (item) drawItem();
  setSkipping(Boolean(item?.answer && !item.answer.labels));
  scrollTo(0, 0);
}

function drawItem() {
  byId("task").textContent = queue.adjudicator
    ? "The annotators did not agree. Choose the gold emotions, or drop the scene."
    : "Which emotion does each person most likely feel?";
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
}

function drawPerson(person, index) {
  const given = (item.answers ?? []).filter((answer) => answer.labels);
  const undisputed = new Set(given.map((answer) => answer.labels[index])).size === 1 ? given[0].labels[index] : null;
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

function activate(index) {
  active = index;
  document.querySelectorAll("fieldset").forEach((box, own) => box.classList.toggle("active", own === index));
}

function choose(index, number) {
  const input = document.getElementsByName(`person-${index}`)[number];
  if (!input) return;
  input.checked = true;
  setSkipping(false);
  activate(1 - index);
}

function setSkipping(value) {
  skipping = value;
  const verb = queue.adjudicator ? "Drop" : "Skip";
  byId("skip-label").textContent = skipping ? "Cancel" : verb;
  byId("skip-key").textContent = skipping ? "Esc" : verb[0];
  byId("note-label").textContent = skipping ? `Why ${verb.toLowerCase()} it?` : "Note (optional)";
  byId("save-label").textContent = !item ? "Check for more" : skipping ? `${verb} it` : "Save";
}

function startSkip() {
  setSkipping(true);
  byId("note").focus();
}

async function save() {
  if (!item) return reload();
  if (!skipping && chosen().includes(null)) throw new Error("Choose an emotion for both people.");
  await call(`items/${item.id}`, { labels: skipping ? null : chosen(), note: byId("note").value });
  queue.items[position].done = true;
  await (position + 1 < queue.items.length ? show(position + 1) : reload());
}

const back = () => act(() => position > 0 && show(position - 1));
byId("back").addEventListener("click", back);
byId("save").addEventListener("click", () => act(save));
byId("skip").addEventListener("click", () => (skipping ? setSkipping(false) : startSkip()));
addEventListener("hashchange", () => location.reload());

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "enter" && event.target.tagName !== "BUTTON") {
    if (!event.repeat) act(save);
  } else if (key === "escape" && item) {
    setSkipping(false);
    byId("sentence").focus();
  } else if (event.target === byId("note") || busy) return;
  else if (key === "arrowleft") back();
  else if (!item) return;
  else if (/^[1-9]$/.test(key)) choose(active, Number(key) - 1);
  else if (key === "a" || key === "b") activate("ab".indexOf(key));
  else if (key === (queue.adjudicator ? "d" : "s")) startSkip();
  else if (key === "n") byId("note").focus();
  else return;
  event.preventDefault();
});

act(reload);
