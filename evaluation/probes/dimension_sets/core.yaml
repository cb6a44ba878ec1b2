# The 17 dimensions of CoRE (arXiv:2508.05880), in our own words.
#   high, low   the emotions or valences whose trigger implies a high or a low rating
scale: [1, 11]
dimensions:
  pleasantness: {question: "How pleasant is this?", scale: [-5, 5], high: positive, low: negative}
  enjoyment: {question: "How much do you enjoy it?", low: negative}
  consideration: {question: "How much do you want to dwell on its cause, and not shut it out?"}
  attention: {question: "How far does it draw your attention, and not turn it away?", scale: [-5, 5]}
  understanding: {question: "How well do you understand what is going on?"}
  certainty: {question: "How sure are you of what will happen next?", high: relief, low: fear}
  situational_control: {question: "How far do circumstances beyond anyone's control decide it?"}
  self_control: {question: "How far can you influence it?", high: pride}
  other_control: {question: "How far does someone else control it?"}
  problems: {question: "How many problems must you solve to get what you want?"}
  obstacles: {question: "How much stands between you and what you want?"}
  cheated: {question: "How far have you been cheated or wronged?", high: anger, low: positive}
  fairness: {question: "How fair is it?", low: anger}
  self_responsibility: {question: "How far did you bring it about?", high: pride}
  other_responsibility: {question: "How far did someone else bring it about?", high: [anger, disgust, gratitude]}
  exertion: {question: "How hard must you push yourself, in body or mind?"}
  effort: {question: "How much effort will dealing with it take?"}
