"use strict";
// Text from the server only ever goes into the page as text nodes.

// A private link's token is in the fragment, which browsers send to no server and no log. A worker's comes on joining.
let token = location.hash.slice(1);
let queue = { items: [] };
let position = 0;
let item = null;
// What stands in place of the item, if anything: its `title`, its `content`, and perhaps a `button` with an `action`.
let panel = null;
// The person whom the number keys choose for: 0 is A, and 1 is B.
let active = 0;
let skipping = false;
let busy = false;
// The answer as it was when the item was drawn, or when the person was warned of leaving it unsaved.
let settled = "";
// The server never sends a worker's answers back, so they are kept here for going back.
const saved = new Map();
// The id of the item that was saved last, which is where Back leads first.
let justSaved = null;
// How many of a worker's items had gone to others when they were last told of it.
let lossExplained = 0;

const OPTION_KEYS = [..."1234567890-="];
const PATIENCE_MS = 15000;
const SLOW_MS = 1500;

// Small tools

function byId(id) {
  return document.getElementById(id);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function button(label, action, className = "") {
  const node = element("button", className, label);
  node.type = "button";
  node.addEventListener("click", () => act(action));
  return node;
}

async function call(path, body) {
  const options = { headers: { Authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(PATIENCE_MS) };
  if (body) {
    options.method = "POST";
    options.body = JSON.stringify(body);
  }
  const response = await fetch(`api/${path}`, options).catch(() => null);
  const type = response?.headers.get("Content-Type") ?? "";
  if (response?.ok && type.startsWith("application/json")) return response.json();
  // Our own refusals are plain text. Anything else is a proxy's page, which is of no use to the reader.
  if (response?.status < 500 && type.startsWith("text/plain")) {
    const error = new Error(await response.text());
    error.status = response.status;
    throw error;
  }
  const unsaved = body && item ? " This answer is not saved yet." : "";
  throw new Error(`The server does not answer.${unsaved} Try again shortly.`);
}

function tell(text, calm = false) {
  byId("message").textContent = text;
  byId("message").className = calm ? "calm" : "";
}

// One action at a time, so that a held key cannot answer an item unseen.
async function act(action) {
  if (busy) return;
  busy = true;
  tell("");
  try {
    await action();
  } catch (error) {
    await recoverFrom(error);
  } finally {
    busy = false;
  }
}

async function recoverFrom(error) {
  // An item is gone, or the worker has finished or withdrawn in another tab.
  const listIsOld = error.status === 404 || (error.status === 403 && item);
  if (listIsOld) await reload().catch(() => {});
  const neverLoaded = !queue.triggers;
  const wasTurnedAway = error.status === 403 && queue.worker?.consent;
  if (error.status === 401 || neverLoaded || wasTurnedAway) {
    showOnly(error.message);
  } else if (!(listIsOld && panel)) {
    const explanation = listIsOld ? ` ${byId("message").textContent}` : "";
    tell(`${error.message}${explanation}`.trim(), listIsOld);
  }
}

// What is shown

async function begin() {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  if (query.study) {
    const joined = await call("join", { query });
    token = joined.token;
  }
  await reload();
}

async function reload() {
  queue = await call("queue");
  const next = queue.items.findIndex((entry) => !entry.done);
  await show(next < 0 ? queue.items.length : next);
  if (queue.worker?.withdrew) {
    showWithdrawn();
  } else if (queue.worker?.code) {
    showCompletionCode();
  } else if (queue.worker?.consent) {
    showConsent();
  } else if (queue.worker?.items_lost > lossExplained) {
    lossExplained = queue.worker.items_lost;
    tell(`Your list is shorter by ${lossExplained}: items went to others while you were away, or were taken out.`, true);
  }
}

// An index past the last item shows that all is done.
async function show(index) {
  if (index < queue.items.length) {
    item = await call(`items/${queue.items[index].id}`);
    item.answer ??= saved.get(item.id);
  } else {
    item = null;
  }
  position = index;
  panel = null;
  drawFrame();
  if (item) drawItem();
}

function showOnly(message) {
  for (const id of ["top", "item", "panel", "below", "note-row", "buttons", "keys"]) byId(id).hidden = true;
  byId("finished").hidden = false;
  byId("finished").textContent = message;
}

function showPanel(next) {
  panel = next;
  item = null;
  byId("panel").replaceChildren(element("h1", "", panel.title), ...panel.content);
  drawFrame();
  returnFocus();
}

function showCompletionCode() {
  const content = [
    element("p", "", "Every answer is saved. Your completion code is"),
    element("p", "code", queue.worker.code),
  ];
  if (queue.worker.completion_link) {
    const link = element("a", "", "Complete the study on the site that sent you");
    link.href = queue.worker.completion_link;
    content.push(element("p", "", link));
  }
  showPanel({ title: "Thank you", content: [...content, withdrawOffer()] });
}

// The buttons come after the whole text, and no key presses them unasked.
function showConsent() {
  const agree = async () => {
    await call("consent", {});
    queue = await call("queue");
    showInstructions();
  };
  const decline = () => showOnly("Nothing about you was stored. Please return the study on the site that sent you.");
  const choices = element("p", "choices", button("I do not agree", decline), button("I agree", agree, "primary"));
  showPanel({ title: "Consent", content: [element("p", "prose", queue.worker.consent), choices] });
}

function showInstructions() {
  const content = [element("p", "prose", queue.instructions), withdrawOffer()];
  showPanel({ title: "Instructions", content, button: "Go on", action: reload });
}

function withdrawOffer() {
  return element("p", "aside", button("Withdraw from the study", confirmWithdrawal));
}

function confirmWithdrawal() {
  const withdraw = async () => {
    await call("withdraw", {});
    await reload();
  };
  const content = [
    element("p", "", "None of your answers will be used, and you cannot take part again."),
    element("p", "choices", button("Stay", reload), button("Withdraw", withdraw, "primary")),
  ];
  showPanel({ title: "Withdraw?", content });
}

function showWithdrawn() {
  const next = queue.worker.code ? "" : " Please return the study on the site that sent you.";
  const content = [element("p", "", `Your answers no longer count.${next}`)];
  if (queue.worker.code) content.push(element("p", "", `Your completion code is still ${queue.worker.code}.`));
  showPanel({ title: "You have withdrawn", content });
}

async function showTeam() {
  const { table, warnings, notes } = await call("status");
  const [header, ...annotators] = table;
  const rows = annotators.map(([name, ...cells]) => {
    return tableRow("td", [button(name, () => showAnswersOf(name), "link"), ...cells]);
  });
  const content = warnings.map((text) => element("p", "warning", text));
  content.push(element("div", "scroll", element("table", "", tableRow("th", header), ...rows)));
  if (notes.length) {
    const lines = notes.map((note) => quoted(note.sentence, `${note.person}: ${note.note}`));
    content.push(element("h1", "", "Notes"), ...lines);
  }
  showPanel({ title: "Annotators", content, button: "Back to the items", action: reload });
}

async function showAnswersOf(name) {
  const { answers } = await call(`answers?${new URLSearchParams({ name })}`);
  const inWords = (labels) => labels?.join(" and ") ?? "no label";
  const content = answers.map((answer) => {
    const others = Object.entries(answer.others).map(([other, labels]) => `${other}: ${inWords(labels)}`);
    return quoted(answer.sentence, `For ${answer.roles.join(" and ")}: ${inWords(answer.labels)}`, ...others);
  });
  const order = answers.length ? "Those that differ from someone else's come first." : "There are none yet.";
  content.unshift(element("p", "", order));
  showPanel({ title: `Answers of ${name}`, content, button: "Back to the annotators", action: showTeam });
}

function quoted(sentence, first, ...more) {
  const lines = more.map((line) => element("div", "trigger", line));
  return element("div", "quoted", element("q", "", sentence), element("div", "", element("b", "", first)), ...lines);
}

function tableRow(cellTag, cells) {
  return element("tr", "", ...cells.map((cell) => element(cellTag, "", cell)));
}

// `labels` is null if the practice item was skipped.
function showFeedback(gold, labels) {
  const content = [element("p", "prose", item.sentence)];
  item.people.forEach(({ role }, index) => {
    let verdict = "";
    if (labels) verdict = labels[index] === gold[index] ? "Right. " : `You chose ${labels[index]}. `;
    const why = `Annotators agreed that ${role} feels ${gold[index]}: ${queue.triggers[gold[index]]}.`;
    content.push(element("p", "", element("strong", "", verdict), why));
  });
  showPanel({ title: "Practice", content, button: "Go on", action: reload });
}

// Drawing

function drawFrame() {
  const visibleById = {
    top: true,
    progress: !panel,
    count: !panel,
    more: !panel && (queue.adjudicator || queue.worker),
    item,
    panel,
    finished: !item && !panel,
    "note-row": item,
    buttons: !panel || panel.button,
    back: !panel,
    skip: item,
    next: item && queue.items[position].done,
    keys: item,
  };
  for (const [id, visible] of Object.entries(visibleById)) byId(id).hidden = !visible;
  byId("below").hidden = true;

  const total = queue.items.length;
  const done = queue.items.filter((entry) => entry.done).length;
  const current = item ? `Item ${position + 1} · ` : "";
  byId("who").textContent = queue.adjudicator ? "Adjudication" : queue.name;
  byId("more").textContent = queue.adjudicator ? "Annotators" : "Help";
  byId("progress").max = total || 1;
  byId("progress").value = done;
  byId("count").textContent = `${current}${done} of ${total} done`;
  byId("finished").textContent = total ? "All done, and every answer is saved." : "Nothing is waiting for you yet.";
  byId("back").disabled = previousPosition() < 0;
  setSkipping(Boolean(item?.answer && !item.answer.labels));
  scrollTo(0, 0);
}

function drawItem() {
  const task = queue.adjudicator
    ? "The annotators did not agree. Choose the gold emotions, or drop the scene."
    : "Which emotion does each person most likely feel?";
  const remarks = (item.answers ?? []).filter((answer) => answer.note || !answer.labels);
  byId("task").replaceChildren(element("b", "", taskPrefix()), task);
  byId("sentence").replaceChildren(...item.parts.map(drawSentencePart));
  byId("notes").replaceChildren(...remarks.map(drawRemark));
  byId("people").replaceChildren(...item.people.map(drawPerson));
  byId("note").value = item.answer?.note ?? "";
  returnFocus();
  byId("below").textContent = `↓ B · ${item.people[1].role}`;
  secondPerson.disconnect();
  secondPerson.observe(byId("people").lastChild.querySelector("label"));
  const firstUnchosen = chosenLabels().indexOf(null);
  activate(Math.max(firstUnchosen, 0));
  settled = JSON.stringify(currentAnswer());
}

// A button that kept the focus would take the next Enter for itself.
function returnFocus() {
  byId(item ? "sentence" : "panel").focus({ preventScroll: true });
}

// On a phone the second person is further down, behind the footer or below it.
const secondPerson = new IntersectionObserver(
  (sightings) => {
    const { isIntersecting, boundingClientRect } = sightings.at(-1);
    byId("below").hidden = !item || isIntersecting || boundingClientRect.top < 0;
  },
  { rootMargin: "0px 0px -130px 0px" },
);

function scrollToPerson(index) {
  document.querySelectorAll("fieldset")[index].scrollIntoView({ block: "end" });
}

function taskPrefix() {
  const { done, practice } = queue.items[position];
  if (practice) return "Practice. ";
  if (!done) return "";
  return queue.adjudicator ? "You have settled this one. " : "You have answered this one. ";
}

function drawSentencePart(part) {
  return "person" in part ? element("mark", `person-${part.person}`, part.text) : part.text;
}

function drawRemark(answer) {
  const who = answer.labels ? answer.person : `${answer.person} skipped`;
  return element("li", "", `${who}: ${answer.note}`);
}

function drawPerson(person, index) {
  // Only the adjudicator is sent the annotators' answers.
  const answers = (item.answers ?? []).filter((answer) => answer.labels);
  const preselected = item.answer ? item.answer.labels?.[index] : undisputedLabel(answers, index);
  const box = element("fieldset", `person-${index}`, element("legend", "", `${"AB"[index]} · ${person.role}`));
  person.options.forEach((emotion, number) => {
    const input = element("input", "");
    input.type = "radio";
    input.name = `person-${index}`;
    input.value = emotion;
    input.checked = emotion === preselected;
    input.addEventListener("change", () => choose(index, number));
    const votes = answers.filter((answer) => answer.labels[index] === emotion);
    const name = element("strong", "", emotion, ...votes.map((answer) => element("span", "vote", answer.person)));
    const key = element(OPTION_KEYS[number] ? "kbd" : "span", "", OPTION_KEYS[number] ?? "");
    box.append(element("label", "", input, name, key, element("span", "trigger", queue.triggers[emotion])));
  });
  return box;
}

// A label is given for one person only if the other's is disputed, so that no ruling can be saved unread.
function undisputedLabel(answers, index) {
  const countLabels = (side) => new Set(answers.map((answer) => answer.labels[side])).size;
  if (countLabels(index) === 1 && countLabels(1 - index) > 1) return answers[0].labels[index];
  return null;
}

// Answering

function chosenLabels() {
  return [0, 1].map((index) => document.querySelector(`[name=person-${index}]:checked`)?.value ?? null);
}

function currentAnswer() {
  return { labels: skipping ? null : chosenLabels(), note: byId("note").value };
}

function activate(index) {
  active = index;
  document.querySelectorAll("fieldset").forEach((box, boxIndex) => box.classList.toggle("active", boxIndex === index));
}

function choose(index, number) {
  const input = document.getElementsByName(`person-${index}`)[number];
  if (!input) return;
  input.checked = true;
  setSkipping(false);
  const otherIndex = 1 - index;
  activate(chosenLabels()[otherIndex] ? index : otherIndex);
}

function setSkipping(value) {
  skipping = value;
  const verb = queue.adjudicator ? "Drop" : "Skip";
  byId("skip-label").textContent = skipping ? "Cancel" : verb;
  byId("skip-key").textContent = skipping ? "Esc" : verb[0];
  byId("note-label").textContent = skipping ? `Why ${verb.toLowerCase()} it?` : "Note (optional)";
  byId("save-label").textContent = saveLabel(verb);
}

function saveLabel(skipVerb) {
  if (panel) return panel.button;
  if (!item) return "Check for more";
  return skipping ? `${skipVerb} it` : "Save";
}

function startSkip() {
  setSkipping(true);
  byId("note").focus();
}

function toggleSkip() {
  if (skipping) {
    setSkipping(false);
    returnFocus();
  } else {
    startSkip();
  }
}

async function save() {
  if (panel) return panel.action?.();
  if (!item) return reload();
  const unchosen = chosenLabels().indexOf(null);
  if (!skipping && unchosen >= 0) {
    activate(unchosen);
    tell(`Choose an emotion for ${item.people[unchosen].role}.`);
    scrollToPerson(unchosen);
    return;
  }
  const answer = currentAnswer();
  if (skipping && !answer.note.trim()) {
    tell("Say why.");
    byId("note").focus();
    return;
  }
  const { gold } = await send(answer);
  queue.items[position].done = true;
  justSaved = item.id;
  if (queue.worker) saved.set(item.id, answer);
  settled = JSON.stringify(answer);
  if (gold) return showFeedback(gold, answer.labels);
  return showNextOpen();
}

async function send(answer) {
  const slow = setTimeout(() => tell("The server is slow. This answer is not saved yet.", true), SLOW_MS);
  try {
    return await call(`items/${item.id}`, { ...answer, sentence: item.sentence, revision: item.revision });
  } finally {
    clearTimeout(slow);
    tell("");
  }
}

async function showNextOpen() {
  const next = queue.items.findIndex((entry, index) => index > position && !entry.done);
  if (next < 0) return reload();
  try {
    await show(next);
  } catch (error) {
    // The answer was saved, and that the next item has gone is no news to someone who never saw it.
    if (error.status !== 404) throw error;
    await reload();
  }
}

// Moving about

// The first try to leave a changed answer only warns.
function leave(action) {
  act(() => {
    if (!item || JSON.stringify(currentAnswer()) === settled) return action();
    settled = JSON.stringify(currentAnswer());
    tell("This answer is not saved. Save it, or do that again to leave without it.");
  });
}

function previousPosition() {
  const savedAt = queue.items.findIndex((entry) => entry.id === justSaved);
  return savedAt >= 0 && savedAt !== position ? savedAt : position - 1;
}

function back() {
  const target = previousPosition();
  if (target < 0 || panel) return;
  leave(() => {
    justSaved = null;
    return show(target);
  });
}

function forward() {
  if (!item || !queue.items[position].done) return;
  const isLast = position + 1 >= queue.items.length;
  leave(isLast ? reload : () => show(position + 1));
}

// Returns whether the key was ours, so that the browser must not act on it too.
function handleKey(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
  if (key === "enter" && event.target.tagName !== "BUTTON") {
    if (!event.repeat && !byId("buttons").hidden) act(save);
    return true;
  }
  if (key === "escape" && item) {
    setSkipping(false);
    byId("sentence").focus();
    return true;
  }
  if (event.target === byId("note") || busy) return false;
  if (key === "arrowleft") {
    back();
    return true;
  }
  if (key === "arrowright") {
    forward();
    return true;
  }
  if (!item) return false;
  return handleAnswerKey(key);
}

function handleAnswerKey(key) {
  const skipKey = queue.adjudicator ? "d" : "s";
  if (OPTION_KEYS.includes(key)) {
    choose(active, OPTION_KEYS.indexOf(key));
  } else if (key === "a" || key === "b") {
    activate("ab".indexOf(key));
  } else if (key === skipKey) {
    startSkip();
  } else if (key === "n") {
    byId("note").focus();
  } else {
    return false;
  }
  return true;
}

byId("back").addEventListener("click", back);
byId("next").addEventListener("click", forward);
byId("more").addEventListener("click", () => leave(queue.adjudicator ? showTeam : showInstructions));
byId("save").addEventListener("click", () => act(save));
byId("skip").addEventListener("click", toggleSkip);
byId("below").addEventListener("click", () => scrollToPerson(1));
// A click leaves the focus where it was, so that Enter still saves. Tab reaches the buttons as ever.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("button")) event.preventDefault();
});
addEventListener("hashchange", () => location.reload());
document.addEventListener("keydown", (event) => {
  if (handleKey(event)) event.preventDefault();
});

act(begin);
